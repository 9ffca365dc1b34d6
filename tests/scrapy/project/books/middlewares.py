from scrapy import Request, signals
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse

from books.items import Book


class Sign:
    def process_request(self, request, spider):
        if request.url.endswith("/private"):
            raise IgnoreRequest("private")
        if request.url.endswith("/made"):
            return HtmlResponse(request.url, body="<h1>Mäde</h1>", encoding="cp1252", request=request)
        if request.url.endswith("/moved"):
            return request.replace(url=request.url.replace("/moved", "/echo"))
        request.headers["X-Test"] = spider.name
        request.meta["signed"] = ("by", spider.name)

    def process_response(self, request, response, spider):
        return response.replace(body=response.body.replace(b"Book 3", b"Book three"))


class RetryTeapots(RetryMiddleware):
    def process_response(self, request, response, spider):
        if response.status == 418:
            return self._retry(request, "teapot") or response.replace(status=200)
        return response


class Label:
    async def process_start(self, start):
        async for request in start:
            request.meta["first"] = True
            yield request

    def process_spider_output(self, response, result, spider):
        for value in result:
            yield self.labelled(value)

    async def process_spider_output_async(self, response, result, spider):
        async for value in result:
            yield self.labelled(value)

    def labelled(self, value):
        if isinstance(value, Book):
            value["label"] = type(value["price"]).__name__
        elif isinstance(value, Request):
            value.meta["seen at depth"] = value.meta["depth"]
        return value


class Rescue:
    def process_spider_exception(self, response, exception, spider):
        return [{"rescued": type(exception).__name__, "status": response.status}]


class CountDrops:
    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        crawler.signals.connect(extension.dropped, signals.item_dropped)
        return extension

    def dropped(self, exception, spider):
        spider.logger.warning("saw that %s", exception)
