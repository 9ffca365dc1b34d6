"""What every spider is."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterable
from typing import TYPE_CHECKING, Any, Self

from crawlbox._glue.outputs import each
from crawlbox._glue.requests import Owner

from .. import signals
from ..http import Request

if TYPE_CHECKING:
    from ..crawler import Crawler
    from ..settings import Settings


def _running_spider() -> Any:
    return Owner.spider


class Spider:
    """Keyword arguments, such as those of `-a`, become attributes."""

    name: str
    start_urls: list[str]
    state: dict[str, Any]
    custom_settings: dict[str, Any] | None = None

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        if name is not None:
            self.name = name
        if not getattr(self, "name", None):
            raise ValueError(f"{type(self).__name__} must have a name")
        vars(self).update(arguments)
        if not hasattr(self, "start_urls"):
            self.start_urls = []

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Makes the spider of a crawl."""
        spider = cls(*args, **kwargs)
        spider._set_crawler(crawler)
        return spider

    def _set_crawler(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.settings = crawler.settings
        crawler.signals.connect(self.close, signals.spider_closed)

    @classmethod
    def update_settings(cls, settings: Settings) -> None:
        """Adds `custom_settings`."""
        settings.setdict(cls.custom_settings or {}, priority="spider")

    @property
    def logger(self) -> logging.LoggerAdapter[logging.Logger]:
        """Logs under the spider's name."""
        return logging.LoggerAdapter(logging.getLogger(self.name), {"spider": self})

    def log(self, message: object, level: int = logging.DEBUG, **options: Any) -> None:
        """Logs a message."""
        self.logger.log(level, message, **options)

    async def start(self) -> AsyncIterator[Any]:
        """The first requests and items. By default, those of `start_requests`."""
        for value in each(self.start_requests()):
            yield value

    def start_requests(self) -> Iterable[Any]:
        """A request for each of `start_urls`."""
        return (Request(url, dont_filter=True) for url in self.start_urls)

    def _parse(self, response: Any, **arguments: Any) -> Any:
        return self.parse(response, **arguments)

    def parse(self, response: Any, **arguments: Any) -> Any:
        """The callback of a request that names none."""
        raise NotImplementedError(f"{type(self).__name__} has no parse method")

    @staticmethod
    def close(spider: Spider, reason: str) -> Any:
        """Calls `closed`, if the spider has it."""
        closed = getattr(spider, "closed", None)
        return closed(reason) if callable(closed) else None

    def __reduce__(self) -> tuple[Any, ...]:
        # A method of the spider in meta, or in a partial, belongs to whichever instance gets the response.
        return _running_spider, ()

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"
