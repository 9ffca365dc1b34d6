import scrapy
from scrapy.downloadermiddlewares.retry import get_retry_request


class RedirectSpider(scrapy.Spider):
    name = "redirects"
    handle_httpstatus_list = [301]

    async def start(self):
        yield scrapy.Request(f"{self.base}/redirect/302", meta={"own": ("kept", 1)})
        yield scrapy.Request(f"{self.base}/redirect/301")
        yield scrapy.Request(f"{self.base}/quotes1.html", self.again)

    def parse(self, response):
        yield {
            "url": response.url,
            "status": response.status,
            "via": response.meta.get("redirect_urls"),
            "own": repr(response.meta.get("own")),
        }
        if response.status == 200:
            yield response.follow("/echo", self.echoed)

    def echoed(self, response):
        yield response.json() | {
            "user-agent": None,
            "referer": response.request.headers.get("Referer").decode(),
        }

    def again(self, response):
        yield get_retry_request(response.request, spider=self, reason="empty") or {
            "tries": response.meta["retry_times"]
        }
