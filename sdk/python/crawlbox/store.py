"""The plugin's key-value store. It lives with the job, and a write is kept when the request in hand commits."""

from __future__ import annotations

from collections.abc import Iterator

from wit_world.imports.crawlbox.plugin_v0_1 import store as _host

_PAGE = 1000


def get(key: str) -> bytes | None:
    """The value under a key."""
    return _host.get(str(key))


def put(key: str, value: bytes | str) -> None:
    """Stores bytes, or text as UTF-8."""
    _host.set(str(key), value.encode() if isinstance(value, str) else bytes(memoryview(value)))


def delete(key: str) -> None:
    """Forgets a key."""
    _host.delete(str(key))


def keys(prefix: str = "") -> Iterator[str]:
    """The keys that start with `prefix`, in order."""
    after = None
    while page := _host.keys(str(prefix), after, _PAGE):
        yield from page
        after = page[-1]
