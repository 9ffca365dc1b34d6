import scrapy
from scrapy.exceptions import CloseSpider


class ClosingSpider(scrapy.Spider):
    name = "closing"
    allowed_domains = ["a.test"]

    async def start(self):
        self.allowed_domains = ["127.0.0.1"]
        yield scrapy.Request(f"{self.base}/quotes1.html")

    def parse(self, response):
        yield {"url": response.url}
        if response.url.endswith("2.html"):
            raise CloseSpider("enough")
        yield response.follow(response.css(".next a::attr(href)")[0])

    def closed(self, reason):
        self.logger.warning("closed as %s", reason)


if __name__ == "__main__":
    from scrapy.crawler import CrawlerProcess

    CrawlerProcess().crawl(ClosingSpider)
