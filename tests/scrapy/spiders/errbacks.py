import scrapy
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.internet.error import DNSLookupError, TimeoutError


class ErrbackSpider(scrapy.Spider):
    name = "errbacks"
    handle_httpstatus_list = [410]
    custom_settings = {"RETRY_TIMES": 0}

    async def start(self):
        for path in ("/status/200", "/status/404", "/status/410", "/status/500", "/broken"):
            yield scrapy.Request(self.base + path, errback=self.failed, cb_kwargs={"path": path})
        yield scrapy.Request(
            f"{self.base}/status/403", meta={"handle_httpstatus_all": True}, cb_kwargs={"path": ""}
        )

    def parse(self, response, path):
        yield {"path": path, "status": response.status}

    def failed(self, failure):
        item = {"failed": failure.request.cb_kwargs["path"], "type": failure.type.__name__}
        if failure.check(HttpError):
            item["status"] = failure.value.response.status
            yield failure.request.replace(url=f"{self.base}/status/201", dont_filter=True)
        item["is old error"] = bool(failure.check(DNSLookupError, TimeoutError))
        yield item
