from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import attrs
import scrapy
from itemadapter import ItemAdapter


class Thing(scrapy.Item):
    url = scrapy.Field()
    price = scrapy.Field(serializer=lambda price: f"{price:.1f}")


class Book(Thing):
    items = scrapy.Field()
    author = scrapy.Field()
    unset = scrapy.Field()


@dataclass
class Author:
    name: str
    born: date = field(default=date(1900, 1, 2), metadata={"serializer": lambda born: born.year})


@attrs.define
class Shelf:
    books: list


class ItemSpider(scrapy.Spider):
    name = "items"

    async def start(self):
        yield {"from": "start"}
        yield scrapy.Request(f"{self.base}/books/1.html")

    def parse(self, response):
        book = Book(author=Author("Ann"), items=(1, 2))
        book["price"] = Decimal(response.css(".price::text").re_first(r"[\d.]+"))
        book["url"] = response.url
        yield book
        yield Author("Bo")
        yield Shelf([book.copy()])
        when = datetime.fromisoformat(response.css("time::attr(datetime)").get())
        yield {
            "values": [when, when.date(), time(1, 2, 3, 4), Decimal("1.10"), {3}, 1.0, None, True, "é\x00😀"],
            "zones": [
                when.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)) for zone in ("Asia/Kolkata", "EST5EDT")
            ],
            "parsed": datetime.strptime("3 March 2021", "%d %B %Y"),
            "views": [{"a": 1}.keys(), range(2)],
            "keys": {1: "int"},
            "fields": list(ItemAdapter(book).field_names()),
        }
        try:
            book["other"] = 1
        except KeyError:
            yield {"refused": "other"}
