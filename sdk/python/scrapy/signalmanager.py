"""Connects handlers to signals."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from crawlbox._glue import call
from crawlbox._glue.outputs import awaited

from . import signals
from .exceptions import CloseSpider, DontCloseSpider, IgnoreRequest, NotSupported

_NEVER_SENT = {
    signals.bytes_received: "read response.body in the callback",
    signals.headers_received: "read response.headers in the callback, or set DOWNLOAD_MAXSIZE",
    signals.feed_exporter_closed: "work on the feed after the crawl",
    signals.feed_slot_closed: "work on the feed after the crawl",
    signals.request_dropped: "read the counter dupefilter/filtered",
    signals.request_left_downloader: "use response_downloaded",
    signals.robots_parsed: "request /robots.txt",
    signals.scheduler_empty: "use spider_idle",
}
# What a handler raises to answer the sender.
_ANSWERS = (CloseSpider, DontCloseSpider, IgnoreRequest)


class SignalManager:
    """A handler gets those arguments of a signal that it names."""

    def __init__(self, sender: object = None) -> None:
        self.sender = sender
        self.handlers: dict[object, dict[Callable[..., Any], set[str] | None]] = {}

    def connect(self, receiver: Callable[..., Any], signal: object, **_: Any) -> None:
        """Adds a handler."""
        if signal in _NEVER_SENT:
            raise NotSupported(f"the signal {signal} is never sent; {_NEVER_SENT[str(signal)]}")
        parameters = inspect.signature(receiver).parameters
        takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
        self.handlers.setdefault(signal, {})[receiver] = None if takes_all else set(parameters)

    def disconnect(self, receiver: Callable[..., Any], signal: object, **_: Any) -> None:
        """Removes a handler."""
        self.handlers.get(signal, {}).pop(receiver, None)

    def disconnect_all(self, signal: object, **_: Any) -> None:
        """Removes all handlers of a signal."""
        self.handlers.pop(signal, None)

    def send_catch_log(self, signal: object, **arguments: Any) -> list[tuple[Any, Any]]:
        """Calls each handler, and gives it with its result or its exception."""
        arguments = {"signal": signal, "sender": self.sender} | arguments
        results = []
        for handler, wanted in list(self.handlers.get(signal, {}).items()):
            given = {name: value for name, value in arguments.items() if wanted is None or name in wanted}
            try:
                results.append((handler, awaited(handler(**given))))
            except Exception as error:
                if not isinstance(error, _ANSWERS):
                    call.fail(error)
                results.append((handler, error.with_traceback(None)))
        return results

    async def send_catch_log_async(self, signal: object, **arguments: Any) -> list[tuple[Any, Any]]:
        """`send_catch_log`."""
        return self.send_catch_log(signal, **arguments)
