from datetime import date
from functools import partial

import scrapy


class BaggageSpider(scrapy.Spider):
    name = "baggage"

    async def start(self):
        yield scrapy.Request(
            f"{self.base}/catalogue.html", meta={"when": date(2020, 1, 2), 7: {1, 2}, "big": 2**70}
        )

    def parse(self, response):
        yield {
            "when": response.meta["when"],
            "set": sorted(response.meta[7]),
            "big": str(response.meta["big"]),
        }
        links = response.css("a.book")
        shared = {"titles": []}
        for link in links:
            yield response.follow(link, self.gather, cb_kwargs={"shared": shared, "total": len(links)})
        yield response.follow("/quotes1.html", lambda page: self.late(page, response, links[0]))
        yield response.follow(
            "/quotes2.html", partial(self.named, label="partial"), meta={"method": self.named}
        )
        yield response.follow("/quotes3.html", self.__hidden, flags=["mine"], priority=5)

    def gather(self, response, shared, total):
        shared["titles"].append(response.css("h1::text").get())
        if len(shared["titles"]) == total:
            yield {"titles": sorted(shared["titles"])}

    def late(self, response, earlier, link):
        yield {
            "now": response.url,
            "then": earlier.css("title::text").get(),
            "link": link.xpath("b/text()").get(),
        }
        yield {
            "then": earlier.urljoin("x"),
            "meta": earlier.meta["when"],
            "type": earlier.headers["Content-Type"].decode(),
        }

    def named(self, response, label):
        yield {"label": label, "is method": response.meta["method"] == self.named}

    def __hidden(self, response):
        yield {"flags": response.request.flags, "priority": response.request.priority}
