"""Runs a Scrapy spider with its project's spider middlewares, pipelines and signal handlers."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from wit_world.imports.crawlbox.plugin_v0_1 import http

import crawlbox
from crawlbox import crawl
from crawlbox._glue import call
from crawlbox._glue.driver import Driver
from crawlbox._glue.outputs import awaited, each
from crawlbox._glue.parts import method_of
from crawlbox._glue.requests import request_from
from crawlbox.links import Following
from crawlbox.response import BaseResponse, response_from

from .. import responsetypes, signals
from ..crawler import Crawler
from ..exceptions import CloseSpider, DontCloseSpider, DropItem, IgnoreRequest
from ..http import HtmlResponse, JsonResponse, Response, XmlResponse
from ..spiders import CrawlSpider, Spider
from .domains import Domains
from .export import chosen
from .failure import Failure, exception_of
from .spider_chain import SpiderChain
from .state import State

_MEDIA_TYPES = {HtmlResponse: b"text/html", XmlResponse: b"text/xml", JsonResponse: b"application/json"}


class ScrapyDriver(Driver):
    """Pipelines run here too, so that they get the spider's own item classes and values."""

    def __init__(self, crawler: Crawler, middlewares: list[Any], pipelines: list[Any]) -> None:
        super().__init__(spider := crawler.spider)
        self.domains = Domains(spider, crawler.settings)
        self.request_meta: dict[str, Any] = {}
        """What every request gets, unless it has the key."""
        self._crawler = crawler
        self._handlers = crawler.signals.handlers
        self._send = partial(crawler.signals.send_catch_log, spider=spider)
        self._chain = SpiderChain(middlewares, spider) if middlewares else None
        self._pipelines = pipelines
        self._item_hooks = [
            hook for pipeline in pipelines if (hook := method_of(pipeline, "process_item", spider, 1))
        ]
        self._sticky_keys = crawler.settings.getlist("STICKY_META_KEYS")
        fields = crawler.settings.getdictorlist("FEED_EXPORT_FIELDS")
        self._fields = fields if isinstance(fields, dict) else {name: name for name in fields}
        self._state = State(spider)

    def open(self) -> None:
        """Opens the pipelines and tells the handlers."""
        for pipeline in self._pipelines:
            if hook := method_of(pipeline, "open_spider", self.spider, 0):
                awaited(hook())
        self._send(signals.spider_opened)
        self._send(signals.engine_started)
        self.domains = Domains(self.spider, self._crawler.settings)
        if isinstance(self.spider, CrawlSpider):
            is_watched = self._chain or signals.request_scheduled in self._handlers
            self.spider._may_follow_in_host = (
                not is_watched and "skip_dupefilter_once" not in self.request_meta
            )

    def response(self, handle: http.Response) -> BaseResponse:
        cls = responsetypes.from_content_type(handle.header("content-type"))
        if cls is Response:
            cls = responsetypes.from_clues(handle.header("content-disposition"), handle.url(), handle.body)
        return response_from(cls, handle, request_from(handle.request()))

    def exception(self, failure: crawlbox.Failure) -> Exception:
        return exception_of(failure)

    def media_type(self, response: BaseResponse) -> bytes:
        return next((name for cls, name in _MEDIA_TYPES.items() if isinstance(response, cls)), b"text/plain")

    def start_output(self) -> Iterable[Any]:
        is_stock = type(self.spider).start is Spider.start
        values = each(self.spider.start_requests() if is_stock else self.spider.start())
        return self._chain.start(values) if self._chain else values

    def start(self) -> bool:
        try:
            return super().start()
        finally:
            self._end_hook()

    def run_callback(self, callback: Any, response: BaseResponse, arguments: dict[str, Any]) -> None:
        produce = partial(callback or self.spider._parse, response, **arguments)
        if self._chain:
            try:
                self._chain.admit(response)
            except Exception as error:
                errback: Any = response.request.errback or Failure.raiseException
                produce = partial(errback, Failure(error, response.request))
        self._run(produce, response)

    def run_errback(self, errback: Any, failure: crawlbox.Failure) -> None:
        self._run(partial(errback, Failure(exception_of(failure), failure.request)), failure.response)

    def process_spider_exception(self, response: Any, failure: crawlbox.Failure) -> Any:
        """A hook for the host, which shows the project's middlewares a status that the spider does not handle."""
        return (
            self._chain.recover(exception_of(failure), response)
            if self._chain and failure.kind == "rejected"
            else None
        )

    def _run(self, produce: Callable[[], Any], response: BaseResponse | None) -> None:
        try:
            values = self._chain.output(produce, response) if self._chain and response else each(produce())
            for value in values:
                self.put_out(value, response)
        except CloseSpider as close:
            crawl.stop(str(close.reason))
        except IgnoreRequest:
            pass
        except MemoryError:
            raise
        except Exception as error:
            self._send(
                signals.spider_error, failure=Failure(error, response and response.request), response=response
            )
            crawl.count(f"spider_exceptions/{type(error).__name__}")
            call.fail(error)
        self._end_hook()

    def _end_hook(self) -> None:
        waiting = self._crawler.engine._waiting
        while waiting:
            self.put_out(waiting.pop(0), None)
        self._state.save()

    def put_out(self, value: Any, response: BaseResponse | None) -> None:
        if isinstance(value, crawlbox.Request):
            if not self._prepare(value, response):
                return
        elif type(value) is Following:
            if self.domains.have_changed():
                self.spider._may_follow_in_host = False
                for request in self.spider._requests_to_follow(response):
                    self.put_out(request, response)
                return
            self._prepare(value.template, response)
        elif type(value) is Failure:
            # An errback that returns its failure has not handled it.
            value.raiseException()
        super().put_out(value, response)

    def _prepare(self, request: crawlbox.Request, response: BaseResponse | None) -> bool:
        if self.request_meta:
            request.meta = self.request_meta | request.meta
        if self._sticky_keys and response:
            request.meta = {
                key: response.meta[key] for key in self._sticky_keys if key in response.meta
            } | request.meta
        if signals.request_scheduled in self._handlers:
            answers = self._send(signals.request_scheduled, request=request)
            if any(isinstance(answer, IgnoreRequest) for _, answer in answers):
                return False
        return not self.domains.have_changed() or self.domains.admit(request)

    def emit(self, item: Any, response: BaseResponse | None) -> None:
        try:
            for hook in self._item_hooks:
                item = awaited(hook(item))
        except DropItem as drop:
            crawl.count("item_dropped_count")
            logging.getLogger().log(
                logging.getLevelName(drop.log_level or "INFO"), "dropped an item: %s", drop
            )
            self._send(signals.item_dropped, item=item, response=response, exception=drop)
            return
        except Exception as error:
            self._send(signals.item_error, item=item, response=response, failure=Failure(error))
            call.fail(error)
            return
        if item is None:
            raise TypeError("a pipeline's process_item must return the item or raise DropItem")
        # As in Scrapy, what a handler does to the item reaches the feed.
        if signals.item_scraped in self._handlers:
            self._send(signals.item_scraped, item=item, response=response)
        super().emit(chosen(item, self._fields) if self._fields else item, response)

    def on_idle(self) -> bool:
        answers = [answer for _, answer in self._send(signals.spider_idle)]
        self._end_hook()
        if any(isinstance(answer, DontCloseSpider) for answer in answers):
            return True
        for answer in answers:
            if isinstance(answer, CloseSpider):
                crawl.stop(str(answer.reason))
        return False

    def close(self, reason: str) -> None:
        for pipeline in reversed(self._pipelines):
            try:
                if hook := method_of(pipeline, "close_spider", self.spider, 0):
                    awaited(hook())
            except Exception as error:
                call.fail(error)
        self._crawler.stats._finish(reason)
        self._send(signals.spider_closed, reason=reason, error=reason == "failed")
        self._send(signals.engine_stopped)
        self._state.save(is_last=True)
