import scrapy
from scrapy import signals
from scrapy.exceptions import DontCloseSpider


class LifecycleSpider(scrapy.Spider):
    name = "lifecycle"
    custom_settings = {"COLOUR": "red", "SIZE": 1, "RETRY_TIMES": 1}

    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.events = []
        crawler.signals.connect(spider.opened, signals.spider_opened)
        crawler.signals.connect(spider.idle, signal=signals.spider_idle)
        crawler.signals.connect(spider.scraped, signal=signals.item_scraped)
        crawler.signals.connect(spider.received, signal=signals.response_received)
        return spider

    def opened(self, spider):
        self.events.append(f"opened {spider.name}")

    def scraped(self, item):
        self.events.append(f"scraped {sorted(item)}")

    def received(self, response):
        self.events.append(f"received {response.status}")

    def idle(self):
        if "idle" not in self.events:
            self.events.append("idle")
            self.crawler.engine.crawl(scrapy.Request(f"{self.base}/quotes2.html", self.report))
            raise DontCloseSpider

    async def start(self):
        yield scrapy.Request(f"{self.base}/quotes1.html")

    def parse(self, response):
        self.crawler.stats.inc_value("own/pages", 2)
        self.crawler.stats.set_value("own/names", {"a"})
        self.crawler.stats.max_value("own/most", 1.5)
        settings = self.settings
        yield {
            "settings": [
                settings["COLOUR"],
                settings.getint("SIZE"),
                settings.get("NONE", 4),
                settings["RETRY_TIMES"],
            ]
        }

    def report(self, response):
        stats = self.crawler.stats
        yield {
            "events": self.events,
            "stats": [stats.get_value(f"own/{key}") for key in ("pages", "names", "most", "no")],
        }

    def closed(self, reason):
        self.logger.warning("closed as %s", reason)
