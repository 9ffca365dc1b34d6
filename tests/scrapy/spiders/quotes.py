import scrapy


class QuotesSpider(scrapy.Spider):
    name = "quotes"
    allowed_domains = ["127.0.0.1"]

    def __init__(self, base, tag="love", **kwargs):
        super().__init__(**kwargs)
        self.start_urls = [f"{base}/quotes1.html"]
        self.tag = tag

    def parse(self, response):
        self.logger.info("at %s", response.url)
        for quote in response.css("div.quote"):
            tags = quote.css("a.tag::text").getall()
            if self.tag in tags:
                yield {
                    "text": quote.css("span.text::text").get(),
                    "author": quote.xpath("small/text()").extract_first(),
                    "id": quote.attrib["data-id"],
                    "tags": tags,
                    "depth": response.meta["depth"],
                }
        yield from response.follow_all(css="li.next a")
        yield scrapy.Request(self.start_urls[0].replace("127.0.0.1", "localhost"))
