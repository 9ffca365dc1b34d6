from decimal import Decimal

import scrapy
from scrapy.utils.project import get_project_settings

from ..items import Book

BOT = get_project_settings()["BOT_NAME"]


class Catalogue(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(f"{self.base}/catalogue.html")

    def parse(self, response):
        yield {"bot": BOT, "first": response.meta["first"], "signed": repr(response.meta["signed"])}
        yield from response.follow_all(css="a.book", callback=self.book)
        for path in ("/private", "/made", "/moved", "/status/418"):
            yield response.follow(path, self.other, errback=self.failed, cb_kwargs={"path": path})
        yield response.follow("/status/404")
        yield response.follow("/tree.html", self.book)

    def book(self, response):
        price = Decimal(response.css(".price::text").re_first(r"[\d.]+"))
        yield Book(title=response.css("h1::text").get().strip(), price=price)

    def other(self, response, path):
        meta = response.meta
        yield {
            "path": path,
            "text": response.text,
            "tries": meta.get("retry_times"),
            "depth": meta["seen at depth"],
        }

    def failed(self, failure):
        yield {"failed": failure.request.url, "type": failure.type.__name__}
