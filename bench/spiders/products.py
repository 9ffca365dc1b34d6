"""A spider that walks the shop's listings, link by link, and takes each product."""

from collections.abc import Iterator
from typing import Any

import scrapy
from scrapy.http import Response


class Products(scrapy.Spider):
    name = "products"

    def __init__(self, start: str) -> None:
        super().__init__(start_urls=[start])

    def parse(self, response: Response) -> Iterator[scrapy.Request]:
        for href in response.css("nav a::attr(href), .pager a::attr(href)").getall():
            yield response.follow(href, self.parse)
        for card in response.css("li.card"):
            listed = card.css(".card-price::text").get()
            yield response.follow(card.css("a").attrib["href"], self.product, cb_kwargs={"listed": listed})

    def product(self, response: Response, listed: str) -> Iterator[dict[str, Any]]:
        yield {
            "url": response.url,
            "title": response.css("h1::text").get(),
            "price": response.css(".price::text").re_first(r"[\d.]+"),
            "listed": listed,
            "sku": response.xpath("//span[@class='sku']/text()").get(),
            "specifications": response.xpath("//table/tr/td/text()").getall(),
        }
