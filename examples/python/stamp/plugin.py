"""Stamps and counts each request, and keeps the crawl out of /private."""

from urllib.parse import urlsplit

from crawlbox import DownloaderMiddleware, IgnoreRequest, Request, crawl


class Stamp(DownloaderMiddleware):
    stateless = True

    def process_request(self, request: Request) -> None:
        request.headers["X-Plugin"] = "stamp"
        crawl.count("stamp/requests")
        if urlsplit(request.url).path.startswith("/private"):
            raise IgnoreRequest("the path is private")
