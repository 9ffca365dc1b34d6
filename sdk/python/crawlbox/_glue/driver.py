"""Runs a spider's callbacks and hands their output to the host."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import Any

from componentize_py_types import Err
from wit_world.imports.crawlbox.plugin_v0_1 import crawl, http, links

from ..errors import CloseSpider
from ..failure import Failure
from ..links import Following
from ..request import Request
from ..response import BaseResponse, Response, response_from
from . import baggage, call
from .items import item_json
from .outputs import each
from .report import explain
from .requests import Owner, request_from, to_host

_START_BATCH = 256
_START_SECONDS = 0.5


class Driver:
    """Makes the objects that hooks get, and runs the spider if there is one."""

    def __init__(self, spider: Any) -> None:
        self.spider = spider
        self._start: Iterator[Any] | None = None

    def response(self, handle: http.Response) -> BaseResponse:
        """A view of a response and its request."""
        return response_from(Response, handle, request_from(handle.request()))

    def failure(self, handle: http.Failure) -> Failure:
        """A failure with its request and response."""
        response = self.response(page) if (page := handle.response()) else None
        request = response.request if response else request_from(handle.request())
        return Failure(handle.kind(), handle.message(), request, response)

    def exception(self, failure: Failure) -> Exception:
        """What a middleware gets for a failure."""
        return failure

    def media_type(self, response: BaseResponse) -> bytes:
        """The Content-Type of a response that a middleware made without one."""
        return b"text/html"

    def start_output(self) -> Iterable[Any]:
        """All that the spider starts with."""
        return each(self.spider.start())

    def start(self) -> bool:
        """Puts out the next batch of start requests, and says whether more follow."""
        deadline = time.monotonic() + _START_SECONDS
        try:
            self._start = self._start or iter(self.start_output())
            for number, value in enumerate(self._start, 1):
                self.put_out(value, None)
                if number == _START_BATCH or time.monotonic() > deadline:
                    return True
        except CloseSpider as close:
            crawl.stop(str(close.reason))
        return False

    def parse(self, handle: http.Response, name: str) -> None:
        """Runs a response's callback."""
        response = self.response(handle)
        source = response.request._source
        assert source
        if source.data:
            baggage.release(source.data)
        callback = getattr(self.spider, name) if name else source.baggage.get("callback")
        self.run_callback(callback, response, response.request.cb_kwargs if source.data else {})

    def run_callback(self, callback: Any, response: BaseResponse, arguments: dict[str, Any]) -> None:
        """Calls a callback, or the default one, and puts out what it gives."""
        self.put_out_all(lambda: each((callback or self.spider.parse)(response, **arguments)), response)

    def on_error(self, handle: http.Failure) -> None:
        """Runs a request's errback."""
        failure = self.failure(handle)
        assert failure.request._source
        baggage.release(failure.request._source.data)
        self.run_errback(failure.request.errback, failure)

    def run_errback(self, errback: Any, failure: Failure) -> None:
        """Calls an errback and puts out what it gives."""
        self.put_out_all(lambda: each(errback(failure)), failure.response)

    def on_idle(self) -> bool:
        """Whether the crawl should stay open even if nothing was scheduled."""
        self.put_out_all(lambda: each(self.spider.on_idle()), None)
        return False

    def put_out_all(self, produce: Any, response: BaseResponse | None) -> None:
        """Puts out each value that `produce()` gives."""
        try:
            for value in produce():
                self.put_out(value, response)
        except CloseSpider as close:
            crawl.stop(str(close.reason))

    def put_out(self, value: Any, response: BaseResponse | None) -> None:
        """Hands one value to the host. One that is wrong costs only itself."""
        try:
            if isinstance(value, Request):
                self.schedule(value)
            elif type(value) is Following:
                links.follow_links(value.response._live(), value.filter, to_host(value.template))
            elif value is not None:
                self.emit(value, response)
        except (Err, TypeError, ValueError) as error:
            call.fail(f"{value!r:.200} was left out: {explain(error)}")

    def schedule(self, request: Request) -> None:
        """Sends a request to the frontier."""
        crawl.schedule(to_host(request))

    def emit(self, item: Any, response: BaseResponse | None) -> None:
        """Sends an item to the pipelines and feeds."""
        crawl.emit(item_json(item))

    def close(self, reason: str) -> None:
        """Called when the crawl ends."""


def driver_of(spider: Any) -> Driver:
    """The driver of a plugin that is written on the SDK alone."""
    if spider is not None:
        Owner.adopt(spider, Request)
    return Driver(spider)
