"""{{name}}: sees each request on its way to the network."""

from crawlbox import DownloaderMiddleware, Request


class Main(DownloaderMiddleware):
    def process_request(self, request: Request) -> None:
        request.headers["X-Plugin"] = "{{name}}"
