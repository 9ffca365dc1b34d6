import json
import pkgutil
from decimal import Decimal
from importlib import resources
from pathlib import Path

from scrapy.exceptions import DropItem, NotConfigured

from .items import Book


class Ban:
    def open_spider(self, spider):
        self.banned = (Path(__file__).parent / "data" / "banned.txt").read_text().splitlines()
        assert resources.files("books").joinpath("data/banned.txt").read_text() == "Book 2\n"
        assert sorted(path.name for path in Path(__file__).parent.glob("data/*")) == [
            "banned.txt",
            "rates.json",
        ]

    def process_item(self, item, spider):
        if item.get("title") in self.banned:
            raise DropItem(f"{spider.name} bans {item['title']}")
        return item


class Convert:
    def __init__(self, currency):
        self.currency = currency
        self.rates = json.loads(pkgutil.get_data("books", "data/rates.json"), parse_float=Decimal)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler.settings["CURRENCY"])

    async def process_item(self, item):
        if isinstance(item, Book):
            item["price"] = f"{item['price'] * self.rates['£']} {self.currency}"
        return item


class Off:
    def __init__(self):
        raise NotConfigured
