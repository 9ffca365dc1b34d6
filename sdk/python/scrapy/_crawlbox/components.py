"""A project's pipelines, middlewares and extensions, as its settings list them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..crawler import Crawler
from ..settings import Settings
from ..signals import request_reached_downloader, response_downloaded, response_received
from ..utils.python import global_object_name

TABLES = ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
_STOCK_PACKAGES = (
    "scrapy.downloadermiddlewares.",
    "scrapy.spidermiddlewares.",
    "scrapy.extensions.",
    "scrapy.contrib.",
)
OFFSITE = "downloadermiddlewares.offsite.OffsiteMiddleware"
_LAST = 1_000_000


class Listed(NamedTuple):
    """One entry of a table in the settings."""

    table: str
    path: str
    target: Any
    order: Any

    @property
    def is_stock(self) -> bool:
        """Whether it is one of Scrapy's own, whose work the host does."""
        return self.path.startswith(_STOCK_PACKAGES)


def path_of(target: Any) -> str:
    """The dotted path of a class that may be given by its path."""
    return global_object_name(target) if isinstance(target, type) else str(target)


def listed(settings: Settings) -> Iterator[Listed]:
    """All entries, each table from low order to high."""
    for table in TABLES:
        entries = [
            Listed(table, path_of(target), target, order) for target, order in settings.getdict(table).items()
        ]
        yield from sorted(entries, key=lambda entry: entry.order or 0)


def turned_off(settings: Settings) -> set[str]:
    """The paths below `scrapy` of its own components that the settings set to None."""
    return {
        entry.path.removeprefix("scrapy.")
        for entry in listed(settings)
        if entry.is_stock and entry.order is None
    }


def signal_middlewares(crawler: Crawler) -> Iterator[tuple[str, Any, int]]:
    """For each signal of the downloader that has a handler, a middleware that sends it, with its order."""

    class Sender:
        def __init__(self, signal: str) -> None:
            def send(request: Any, response: Any = None) -> None:
                crawler.signals.send_catch_log(
                    signal, request=request, response=response, spider=crawler.spider
                )

            if signal == request_reached_downloader:
                self.process_request = lambda request: send(request)
            else:
                self.process_response = send

    for signal, order in (
        (request_reached_downloader, _LAST),
        (response_downloaded, _LAST),
        (response_received, -_LAST),
    ):
        if signal in crawler.signals.handlers:
            yield signal, Sender(signal), order
