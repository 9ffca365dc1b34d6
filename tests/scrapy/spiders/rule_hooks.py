import re

from scrapy import Request
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class HookSpider(CrawlSpider):
    name = "rule_hooks"
    custom_settings = {"DEPTH_LIMIT": 2}
    rules = (
        Rule(
            LinkExtractor(allow=re.compile(r"BOOKS/(?!2)\d", re.I)),
            "page",
            process_links="reverse",
            process_request="mark",
        ),
        Rule(LinkExtractor(allow="quotes"), "page", follow=True),
    )

    async def start(self):
        yield Request(f"{self.base}/catalogue.html")

    def reverse(self, links):
        return [link for link in reversed(links) if not link.nofollow]

    def mark(self, request, response):
        request.meta["from"] = response.url
        return request

    async def page(self, response):
        yield {"url": response.url, "from": response.meta.get("from"), "text": response.meta["link_text"]}

    def process_results(self, response, results):
        return [result | {"processed": True} for result in results]
