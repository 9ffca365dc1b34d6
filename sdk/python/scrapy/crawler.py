"""What a spider and its components know of the crawl."""

from __future__ import annotations

from typing import Any

from crawlbox import crawl

from ._crawlbox.stand_ins import missing
from .exceptions import NotSupported
from .http import Request
from .settings import Settings
from .signalmanager import SignalManager
from .statscollectors import StatsCollector
from .utils.request import RequestFingerprinter

_RUN = "crawlbox runs the spider; put this under `if __name__ == '__main__':`"
CrawlerProcess = missing("CrawlerProcess", _RUN)
CrawlerRunner = missing("CrawlerRunner", _RUN)
AsyncCrawlerProcess = missing("AsyncCrawlerProcess", _RUN)
AsyncCrawlerRunner = missing("AsyncCrawlerRunner", _RUN)


class Engine:
    """The calls on Scrapy's engine that the host can answer."""

    running = True

    def __init__(self) -> None:
        self._waiting: list[Request] = []

    def crawl(self, request: Request, spider: object = None) -> None:
        """Schedules a request, when the hook ends."""
        self._waiting.append(request)

    def close_spider(self, spider: object = None, reason: str = "cancelled") -> None:
        """Ends the crawl."""
        crawl.stop(reason)

    def close_spider_async(self, *, reason: str = "cancelled") -> Any:
        """Ends the crawl, whether or not the result is awaited."""
        crawl.stop(reason)
        return _Done()

    def stop(self) -> None:
        """Ends the crawl."""
        crawl.stop("shutdown")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise NotSupported(
            f"engine.{name} is missing; yield a Request or call engine.crawl, and go on in its callback"
        )


class _Done:
    def __await__(self) -> Any:
        return iter(())


class Crawler:
    """Settings, signals, stats and the spider."""

    crawling = True

    def __init__(self, spidercls: type, settings: Settings) -> None:
        self.spidercls = spidercls
        self.settings = settings
        self.signals = SignalManager(self)
        self.stats = StatsCollector(self)
        self.engine = Engine()
        self.request_fingerprinter = RequestFingerprinter()
        self.spider: Any = None

    def stop(self) -> None:
        """Ends the crawl."""
        self.engine.stop()
