"""Adapts middlewares and pipelines to their hooks in the contract."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from typing import Any

from wit_world.exports.crawlbox.plugin_v0_1 import downloader_middleware as downloader
from wit_world.exports.crawlbox.plugin_v0_1 import pipeline, spider_middleware
from wit_world.imports.crawlbox.plugin_v0_1 import http
from wit_world.imports.crawlbox.plugin_v0_1.setup import Activation, Hooks, Role

from .. import roles
from ..errors import DropItem, IgnoreRequest, NotSupported
from ..request import Request
from ..response import BaseResponse
from . import requests, responses
from .driver import Driver
from .items import item_json
from .outputs import awaited, each

ROLE_HOOKS = {
    Role.DOWNLOADER_MIDDLEWARE: ("process_request", "process_response", "process_exception"),
    Role.SPIDER_MIDDLEWARE: (
        *("process_start_requests", "process_spider_input"),
        *("process_spider_output", "process_spider_exception"),
    ),
    Role.PIPELINE: ("process_item",),
}
SPIDER_HOOKS = Hooks.START | Hooks.PARSE | Hooks.ON_ERROR | Hooks.ON_IDLE
_PROCEED = downloader.Verdict_Proceed()


def method_of(component: object, name: str, spider: object, arity: int) -> Callable[..., Any] | None:
    """A hook that the component defines, to be called with `arity` arguments. It may take the spider as one more."""
    method: Callable[..., Any] | None = getattr(component, name, None)
    if method is None or getattr(method, "__module__", None) == roles.__name__:
        return None
    signature = inspect.signature(method)
    try:
        signature.bind(*range(arity + 1))
    except TypeError:
        if "spider" not in signature.parameters:
            return method
        return lambda *arguments: method(*arguments, spider=spider)
    return lambda *arguments: method(*arguments, spider)


class Part:
    """One middleware or pipeline."""

    def __init__(self, component: object, role: Role, driver: Driver) -> None:
        self._driver = driver
        self._role = role
        self._hooks: dict[str, Callable[..., Any]] = {}
        for name in ROLE_HOOKS[role]:
            arity = 2 if name.endswith(("response", "exception", "output")) else 1
            if method := method_of(component, name, driver.spider, arity):
                self._hooks[name] = method

    def join(self, parts: dict[int, Part], activation: Activation, name: str, order: int) -> None:
        """Takes its place in the chain of its role, if it has any hook."""
        if self._hooks:
            hooks = Hooks(sum(Hooks[hook.upper()].value for hook in self._hooks))
            parts[activation.add_part(name, self._role, int(order), hooks)] = self

    def process_request(self, handle: http.Request) -> downloader.Verdict:
        """The hook of that name in the contract, as are those below."""
        return self._verdict("process_request", requests.request_from(handle))

    def process_response(self, handle: http.Response) -> downloader.Verdict:
        response = self._driver.response(handle)
        return self._verdict("process_response", response.request, response)

    def process_exception(self, handle: http.Failure) -> downloader.Verdict:
        failure = self._driver.failure(handle)
        return self._verdict("process_exception", failure.request, self._driver.exception(failure))

    def _verdict(self, hook: str, request: Request, *more: Any) -> downloader.Verdict:
        try:
            result = awaited(self._hooks[hook](request, *more))
        except IgnoreRequest as ignore:
            requests.write_back(request)
            return downloader.Verdict_Discard(str(ignore))
        if isinstance(result, Request):
            return downloader.Verdict_Reschedule(requests.to_host(result))
        requests.write_back(request)
        if more and isinstance(more[0], BaseResponse) and (result is None or result is more[0]):
            responses.write_back(more[0])
            return _PROCEED
        if result is None:
            return _PROCEED
        if not isinstance(result, BaseResponse):
            raise TypeError(f"{hook} must return None, a Response or a Request, not {type(result).__name__}")
        if result.url and result.url.partition("#")[0] != request.url.partition("#")[0]:
            raise NotSupported(
                f"{hook} gave a response for another URL; return request.replace(url=...) instead"
            )
        return downloader.Verdict_Respond(responses.to_host(result, self._driver.media_type(result)))

    def process_start_requests(self, handles: list[http.Request]) -> list[http.Request]:
        kept = self._hooks["process_start_requests"](map(requests.request_from, handles))
        return [requests.to_host(request) for request in each(kept)]

    def process_spider_input(self, handle: http.Response) -> str | None:
        response = self._driver.response(handle)
        try:
            self._hooks["process_spider_input"](response)
        except IgnoreRequest as ignore:
            return str(ignore)
        requests.write_back(response.request)
        responses.write_back(response)
        return None

    def process_spider_output(
        self, handle: http.Response | None, output: spider_middleware.Output
    ) -> spider_middleware.Output:
        given = iter([*map(json.loads, output.items), *map(requests.request_from, output.requests)])
        kept = spider_middleware.Output([], [])
        for value in each(
            self._hooks["process_spider_output"](handle and self._driver.response(handle), given)
        ):
            if isinstance(value, Request):
                kept.requests.append(requests.to_host(value))
            elif value is not None:
                kept.items.append(item_json(value))
        return kept

    def process_spider_exception(self, handle: http.Failure) -> bool:
        failure = self._driver.failure(handle)
        result = self._hooks["process_spider_exception"](failure.response, failure)
        self._driver.put_out_all(lambda: each(result), failure.response)
        return result is not None

    def process_item(self, item: str) -> pipeline.ItemVerdict:
        try:
            result = awaited(self._hooks["process_item"](json.loads(item)))
        except DropItem as drop:
            return pipeline.ItemVerdict_Discard(str(drop))
        if result is None:
            raise TypeError("process_item must return the item or raise DropItem")
        return pipeline.ItemVerdict_Replace(item_json(result))
