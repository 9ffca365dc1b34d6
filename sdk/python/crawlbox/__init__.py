"""Write crawlbox spiders, middlewares and pipelines in Python.

A plugin is a file whose classes fill one role each::

    from crawlbox import DownloaderMiddleware, Request

    class Stamp(DownloaderMiddleware):
        def process_request(self, request: Request) -> None:
            request.headers["X-Plugin"] = "stamp"
"""

from . import crawl, store
from .errors import CloseSpider, DropItem, IgnoreRequest
from .failure import Failure
from .headers import Headers
from .links import Link, Links
from .request import Request
from .response import Response
from .roles import DownloaderMiddleware, Item, Output, Pipeline, Plugin, Spider, SpiderMiddleware
from .selector import Selector, SelectorList

__all__ = [
    "CloseSpider",
    "DownloaderMiddleware",
    "DropItem",
    "Failure",
    "Headers",
    "IgnoreRequest",
    "Item",
    "Link",
    "Links",
    "Output",
    "Pipeline",
    "Plugin",
    "Request",
    "Response",
    "Selector",
    "SelectorList",
    "Spider",
    "SpiderMiddleware",
    "crawl",
    "store",
]
