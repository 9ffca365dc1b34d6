"""One base class per role. The host calls only the hooks that a class overrides."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from .failure import Failure
from .request import Request
from .response import Response

type Item = dict[str, Any]
type Output = Iterable[Any]
"""Requests, items (dicts or dataclasses) and what `follow_links` gives. A callback may also give one, or None."""


class Plugin:
    """What every role shares.

    A class attribute is a config key, with its default: `pages: int = 10` takes `-a pages=3` as an int.
    """

    order: ClassVar[int] = 543
    """Its place in the chain of its role."""
    stateless: ClassVar[bool] = False
    """Set this if no hook depends on what an earlier one left in memory. Each thread then gets an instance."""

    @property
    def logger(self) -> logging.Logger:
        """Logs under the plugin's name, as do `logging` and `print`."""
        return logging.getLogger()

    def open(self) -> None:
        """Called once the config is set. An exception stops the start."""

    def close(self, reason: str) -> None:
        """Called when the crawl ends or the plugin is replaced."""


class Spider(Plugin):
    """Makes requests and items."""

    start_urls: Sequence[str] = ()
    """The operator's URL targets replace these."""
    allowed_domains: Sequence[str] = ()
    """Keeps the crawl to these domains and their subdomains."""
    custom_settings: ClassVar[Mapping[str, Any]] = {}
    """Settings by dotted name or by Scrapy's. The operator's win."""

    def start(self) -> Output:
        """The start requests. It is replayed after a restart, so it must always give the same ones."""
        return (Request(url) for url in self.start_urls)

    def parse(self, response: Response) -> Output | None:
        """The callback of a request that names none."""
        raise NotImplementedError(f"{type(self).__name__} has no parse method")

    def on_idle(self) -> Output | None:
        """Called when nothing is left. The crawl ends unless this gives a request."""
        return None


class DownloaderMiddleware(Plugin):
    """Stands between the frontier and the network.

    A hook may change what it gets. It returns None to go on, a response to answer with, or a request to send
    to the frontier instead, or it raises `IgnoreRequest`.
    """

    def process_request(self, request: Request) -> Request | Response | None:
        """Runs from low order to high."""
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response | None:
        """Runs from high order to low."""
        return None

    def process_exception(self, request: Request, exception: Failure) -> Request | Response | None:
        """Runs from high order to low on a failed download or a drop."""
        return None


class SpiderMiddleware(Plugin):
    """Stands between the downloader and the spider."""

    def process_start_requests(self, requests: Iterator[Request]) -> Iterable[Request]:
        """Runs from high order to low on each batch of start requests, and gives those to keep."""
        return requests

    def process_spider_input(self, response: Response) -> None:
        """Runs from low order to high. `IgnoreRequest` keeps the response from its callback."""

    def process_spider_output(self, response: Response | None, result: Iterator[Request | Item]) -> Output:
        """Runs from high order to low, and gives what to keep. There is no response after a failed download."""
        return result

    def process_spider_exception(self, response: Response | None, exception: Failure) -> Output | None:
        """Runs from high order to low on a rejected response or an error of the spider. Output handles it."""
        return None


class Pipeline(Plugin):
    """Sees each item on its way to the feeds."""

    def process_item(self, item: Item) -> Item:
        """Runs from low order to high, and gives the item as it should go on, or raises `DropItem`."""
        return item
