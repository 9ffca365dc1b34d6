"""{{name}}: sees what the spider puts out."""

from collections.abc import Iterator

from crawlbox import Item, Output, Request, Response, SpiderMiddleware, crawl


class Main(SpiderMiddleware):
    def process_spider_output(self, response: Response | None, result: Iterator[Request | Item]) -> Output:
        for value in result:
            crawl.count("{{name}}/requests" if isinstance(value, Request) else "{{name}}/items")
            yield value
