"""What a callback gave, as an iterator."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator, Mapping
from types import CoroutineType, GeneratorType
from typing import Any

from ..errors import NotSupported
from ..links import Following


def awaited(value: Any) -> Any:
    """The result of a coroutine, or else the value itself."""
    return _run(value) if type(value) is CoroutineType else value


def _run(awaitable: Awaitable[Any]) -> Any:
    steps = awaitable.__await__()
    try:
        # `asyncio.sleep(0)` yields None, and anything else waits for an event loop.
        while steps.send(None) is None:
            pass
        steps.throw(
            NotSupported("there is no event loop to wait on; yield a Request and go on in its callback")
        )
    except StopIteration as stop:
        return stop.value


def _pulled(values: AsyncIterator[Any]) -> Iterator[Any]:
    while True:
        try:
            yield _run(values.__anext__())
        except StopAsyncIteration:
            return


def each(result: Any) -> Iterable[Any]:
    """The values of a generator, a list, an async generator or a coroutine, or one value, or none."""
    if type(result) is GeneratorType:
        return result
    result = awaited(result)
    if result is None:
        return ()
    if hasattr(result, "__aiter__"):
        return _pulled(aiter(result))
    if isinstance(result, dict | Following | str | bytes | Mapping) or not hasattr(result, "__iter__"):
        return (result,)
    return result  # type: ignore[no-any-return]
