"""A CrawlSpider that takes the title and headings of every page of a manual."""

from collections.abc import Iterator
from typing import Any

from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Manual(CrawlSpider):
    name = "manual"
    allowed_domains = ["127.0.0.1"]
    rules = [Rule(LinkExtractor(allow=r"\.html(#|$)"), callback="page", follow=True)]

    def __init__(self, start: str) -> None:
        super().__init__(start_urls=[start])

    def page(self, response: Response) -> Iterator[dict[str, Any]]:
        yield {
            "url": response.url.partition("#")[0],
            "title": response.css("title::text").get(),
            "headings": response.xpath("//h2//text()").getall(),
        }
