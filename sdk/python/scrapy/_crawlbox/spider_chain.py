"""A project's spider middlewares. They run beside the spider, so they see its objects and not their JSON."""

from __future__ import annotations

import inspect
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from typing import Any

from crawlbox import Request
from crawlbox._glue.outputs import each
from crawlbox._glue.parts import method_of

from ..exceptions import CloseSpider


async def _asynchronous(values: Iterable[Any]) -> AsyncIterator[Any]:
    for value in values:
        yield value


def _lazily(produce: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    yield from each(produce(*arguments))


def _with_depth(values: Iterable[Any], response: Any) -> Iterator[Any]:
    """In Scrapy the depth middleware comes first, and the host's runs only after these."""
    for value in values:
        if isinstance(value, Request):
            value.meta["depth"] = response.meta.get("depth", 0) + 1
        yield value


class _Middleware:
    def __init__(self, component: Any, spider: object) -> None:
        self.input = method_of(component, "process_spider_input", spider, 1)
        self.exception = method_of(component, "process_spider_exception", spider, 2)
        output = (
            "process_spider_output"
            if hasattr(component, "process_spider_output")
            else "process_spider_output_async"
        )
        self.output = method_of(component, output, spider, 2)
        self.is_async = inspect.isasyncgenfunction(getattr(component, output, None))
        self.start = getattr(component, "process_start", None)
        self.start_requests = method_of(component, "process_start_requests", spider, 1)


class SpiderChain:
    """The middlewares, from the spider outwards."""

    def __init__(self, components: list[Any], spider: object) -> None:
        self._chain = [_Middleware(component, spider) for component in reversed(components)]

    def start(self, values: Iterable[Any]) -> Iterable[Any]:
        """What they make of the start requests."""
        for middleware in self._chain:
            if middleware.start:
                values = each(middleware.start(_asynchronous(values)))
            elif middleware.start_requests:
                values = each(middleware.start_requests(values))
        return values

    def admit(self, response: Any) -> None:
        """Shows them a response, which one may refuse by raising."""
        for middleware in reversed(self._chain):
            if middleware.input:
                middleware.input(response)

    def output(self, produce: Callable[[], Any], response: Any, first: int = 0) -> Iterator[Any]:
        """What they make of a callback's output. An exception that none of them handles is raised at the end."""
        raised: list[tuple[int, Exception]] = []

        def guarded(values: Iterable[Any], position: int) -> Iterator[Any]:
            try:
                yield from values
            except CloseSpider:
                raise
            except Exception as error:
                raised.append((position, error))

        values = guarded(_with_depth(_lazily(produce), response), first)
        for position, middleware in enumerate(self._chain[first:], first + 1):
            if middleware.output:
                given = _asynchronous(values) if middleware.is_async else values
                values = guarded(_lazily(middleware.output, response, given), position)
        yield from values
        for position, error in raised:
            recovered = self.recover(error, response, position)
            if recovered is None:
                raise error
            yield from recovered

    def recover(self, error: Exception, response: Any, first: int = 0) -> Iterator[Any] | None:
        """The output of the first of them that handles an exception."""
        for position, middleware in enumerate(self._chain[first:], first + 1):
            if middleware.exception and (result := middleware.exception(response, error)) is not None:
                return self.output(lambda: result, response, position)
        return None
