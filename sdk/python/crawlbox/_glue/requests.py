"""Requests to and from the host."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from wit_world.imports.crawlbox.plugin_v0_1 import http

from ..errors import NotSupported
from ..request import Callback, Cookies, Request
from . import baggage, call
from .baggage import Baggage
from .headers import NO_HEADERS, HeaderReading
from .items import to_json

# Meta keys whose lists or sets the stock middlewares read.
_STOCK_LISTS = frozenset(("handle_httpstatus_list", "redirect_urls", "redirect_reasons"))
# The name of an errback that travels in the baggage.
_IN_BAGGAGE = "<function>"
# The meta key that lets a retry past the dedupe.
_ONCE_MORE = "skip_dupefilter_once"
_BAGGAGE_FIELDS = frozenset(("meta", "cb_kwargs", "callback", "errback", "flags", "encoding"))


class Owner:
    """The spider of this instance, if it has one. Only a spider's requests carry Python objects."""

    spider: Any = None
    request_class: type[Request] = Request
    method_names: dict[object, str] = {}  # noqa: RUF012

    @classmethod
    def adopt(cls, spider: object, request_class: type[Request]) -> None:
        """Makes `spider` the one whose methods are callbacks."""
        cls.spider, cls.request_class = spider, request_class
        members = {
            name: value for base in reversed(type(spider).__mro__) for name, value in vars(base).items()
        }
        cls.method_names = {value: name for name, value in members.items() if type(value) is FunctionType}


def _name_of(callback: Callback | None) -> str | None:
    if callback is None or isinstance(callback, str):
        return callback or ""
    if getattr(callback, "__self__", Owner) is Owner.spider:
        return Owner.method_names.get(getattr(callback, "__func__", None))
    return None


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _cookies_to_host(cookies: Cookies) -> list[http.Cookie]:
    listed = (
        [{"name": name, "value": value} for name, value in cookies.items()]
        if isinstance(cookies, Mapping)
        else cookies
    )
    return [
        http.Cookie(
            _text(cookie["name"]),
            _text(cookie["value"]),
            _text(cookie["domain"]) if cookie.get("domain") else None,
            _text(cookie["path"]) if cookie.get("path") else None,
        )
        for cookie in listed
        if cookie.get("name") is not None and cookie.get("value") is not None
    ]


def _cookies_from_host(cookies: list[http.Cookie]) -> Cookies:
    if any(cookie.domain or cookie.path for cookie in cookies):
        return [
            {key: value for key, value in vars(cookie).items() if value is not None} for cookie in cookies
        ]
    return {cookie.name: cookie.value for cookie in cookies}


_READERS: dict[str, Callable[[http.Request], Any]] = {
    "url": http.Request.url,
    "method": http.Request.method,
    "body": http.Request.body,
    "priority": http.Request.priority,
    "delay": http.Request.delay,
    "dont_filter": lambda handle: handle.dedupe() is http.Dedupe.NEVER,
}
_WRITERS: dict[str, Callable[[http.Request, Any], None]] = {
    "method": lambda handle, method: handle.set_method(str(method)),
    "body": lambda handle, body: handle.set_body(body.encode() if isinstance(body, str) else bytes(body)),
    "priority": lambda handle, priority: handle.set_priority(max(-(2**31), min(int(priority), 2**31 - 1))),
    "delay": lambda handle, seconds: handle.set_delay(float(seconds)),
    "dont_filter": lambda handle, never: handle.set_dedupe(
        http.Dedupe.NEVER if never else http.Dedupe.WHEN_QUEUED
    ),
}


class Source:
    """A request in the host, and what has been read of it."""

    header_reading = NO_HEADERS
    shared_meta = "{}"
    cookies: list[http.Cookie] = []  # noqa: RUF012
    data = b""
    baggage: Baggage = {}  # noqa: RUF012

    def __init__(self, handle: http.Request | None) -> None:
        self.handle = handle
        self.read_values: dict[str, Any] = {}

    def read(self, name: str) -> Any:
        """One attribute of the request."""
        handle = self.handle
        assert handle
        if reader := _READERS.get(name):
            value = self.read_values[name] = reader(handle)
            return value
        match name:
            case "meta":
                self.shared_meta = handle.all_meta()
                return json.loads(self.shared_meta) | self.baggage.get("meta", {})
            case "headers":
                self.header_reading = HeaderReading(handle)
                return self.header_reading.headers()
            case "cookies":
                self.cookies = handle.cookies()
                return _cookies_from_host(self.cookies)
            case "cb_kwargs":
                return dict(self.baggage.get(name, ()))
            case "flags":
                return list(self.baggage.get(name, ()))
        if name in self.baggage:
            return self.baggage[name]
        method = handle.callback() if name == "callback" else handle.errback()
        return (getattr(Owner.spider, method) if method and Owner.spider else method) or None


_NEW = Source(None)


def request_from(handle: http.Request) -> Request:
    """A view of a request in the host."""
    source = Source(handle)
    cls = Owner.request_class
    if Owner.spider is not None and (data := handle.spider_data()):
        source.data, source.baggage = data, baggage.unpack(data)
        cls = source.baggage.get("class", cls)
    request = cls.__new__(cls)
    request._source = source
    if source.data:
        vars(request).update(source.baggage.get("more", ()))
    call.lend(request)
    return request


def to_host(request: Request) -> http.Request:
    """A new request in the host."""
    if request._source is not None:
        write_back(request)
        assert request._source.handle
        copy = request._source.handle.copy()
        copy.set_delay(float(request.delay))
        return copy
    # Another plugin's request has parts that this one cannot read, which only the host can pass on.
    origin = request._origin._source if request._origin and Owner.spider is None else None
    if origin and origin.handle:
        is_same_url = request.url == origin.handle.url()
        handle = origin.handle.copy() if is_same_url else origin.handle.derive(request.url)
        for name in request.attributes:
            getattr(request, name)
    else:
        handle = http.Request.create(request.url)
    _write(request, handle, origin or _NEW)
    return handle


def write_back(request: Request) -> None:
    """Tells the host what a middleware changed in the request that it got."""
    source = request._source
    assert source and source.handle
    if "url" in vars(request) and request.url != source.handle.url():
        raise NotSupported("a request's URL never changes; return request.replace(url=...) instead")
    if source.data and not _BAGGAGE_FIELDS.isdisjoint(vars(request)):
        for name in _BAGGAGE_FIELDS:
            getattr(request, name)
    _write(request, source.handle, source)


def _write(request: Request, handle: http.Request, before: Source) -> None:
    """An attribute that was neither read nor set is not among the request's `vars`, and is left alone."""
    carried: Baggage = {}
    for name, value in vars(request).items():
        if name == "url":
            continue
        if name == "callback" or name == "errback":
            method = _name_of(value)
            if method is None:
                carried[name] = value
            if name == "callback":
                handle.set_callback(method or "")
            else:
                handle.set_errback(_IN_BAGGAGE if method is None else method)
        elif name == "meta":
            if private := _write_meta(value, handle, before):
                carried[name] = private
        elif name == "headers":
            before.header_reading.write(handle, value)
        elif name == "cookies":
            if (cookies := _cookies_to_host(value or {})) != before.cookies:
                handle.set_cookies(cookies)
        elif writer := _WRITERS.get(name):
            if value != before.read_values.get(name):
                writer(handle, value)
        elif name == "cb_kwargs" or name == "flags":
            if value:
                carried[name] = value
        elif name[0] != "_":
            carried.setdefault("more", {})[name] = value
    if Owner.spider is None:
        if carried.keys() - {"more"}:
            raise NotSupported(
                "only a spider can give a request cb_kwargs, flags or a function as its callback"
            )
        return
    if type(request) is not Owner.request_class:
        carried["class"] = type(request)
    if before.data and (_BAGGAGE_FIELDS.isdisjoint(vars(request)) or _is_same(carried, before.baggage)):
        return
    if carried:
        handle.set_spider_data(baggage.pack(carried, handle, before is _NEW and not request.dont_filter))
    elif before.data:
        handle.set_spider_data(b"")
    if before.data:
        baggage.release(before.data)


def _is_same(new: object, old: object, depth: int = 2) -> bool:
    if depth and type(new) is dict and type(old) is dict:
        return new.keys() == old.keys() and all(
            _is_same(value, old[key], depth - 1) for key, value in new.items()
        )
    return new is old


def _write_meta(meta: Mapping[Any, Any], handle: http.Request, before: Source) -> dict[Any, Any]:
    """Gives the host the values that JSON holds exactly, and returns the rest."""
    shared = json.loads(before.shared_meta) if before is not _NEW else {}
    private = {}
    for key, value in meta.items():
        if key in shared and shared.pop(key) == value:
            continue
        if key == _ONCE_MORE:
            if value and handle.dedupe() is not http.Dedupe.NEVER:
                handle.set_dedupe(http.Dedupe.NOT_THIS_ONCE)
            continue
        kind = type(value)
        is_plain = kind in baggage.SCALARS and (kind is not float or math.isfinite(value))
        if type(key) is str and (is_plain or key in _STOCK_LISTS or Owner.spider is None):
            handle.set_meta(key, to_json(value))
            continue
        private[key] = value
        if key == "cookiejar":
            handle.set_meta(key, to_json(repr(value)))
    for key in shared:
        handle.remove_meta(key)
    return private
