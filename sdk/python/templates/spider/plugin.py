"""{{name}}: emits an item for each page, and follows the link to the next."""

from crawlbox import Output, Response, Spider


class Main(Spider):
    def parse(self, response: Response) -> Output:
        yield {"url": response.url, "title": response.css("title").text()}
        yield from response.follow_all(response.css("a[rel=next], a.next, .next a"))
