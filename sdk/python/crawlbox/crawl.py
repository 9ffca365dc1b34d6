"""The running crawl. Counts commit together with the request in hand."""

from __future__ import annotations

import json
from typing import Any

from wit_world.imports.crawlbox.plugin_v0_1 import crawl as _host

from ._glue.items import to_json as _to_json


def count(name: str, amount: int = 1) -> None:
    """Adds to a counter."""
    _host.count(str(name), int(amount))


def count_max(name: str, value: int) -> None:
    """Raises a counter to at least this value."""
    _host.count_max(str(name), int(value))


def stat(name: str, default: Any = None) -> Any:
    """A counter, or a value that `set_stat` gave."""
    value = _host.stat(str(name))
    return default if value is None else json.loads(value)


def stats() -> dict[str, Any]:
    """All counters."""
    return dict(json.loads(_host.stats()))


def set_stat(name: str, value: object) -> None:
    """Keeps a value among the counters."""
    _host.set_stat(str(name), _to_json(value))


def setting(name: str, default: Any = None) -> Any:
    """A setting, by dotted name or by Scrapy's. Secrets and paths read as absent."""
    value = _host.setting(str(name))
    return default if value is None else json.loads(value)


def proxies() -> list[str]:
    """The names of the operator's proxies, for the meta key `proxy`."""
    return _host.proxies()


def in_scope(url: str) -> bool:
    """Whether the operator's targets and `--allow-host` values cover a URL."""
    return _host.in_scope(str(url))


def pause_host(url: str, seconds: float) -> None:
    """Sends nothing to the host of a URL for a while."""
    _host.pause_host(str(url), float(seconds))


def stop(reason: str) -> None:
    """Ends the crawl once the requests in flight are done."""
    _host.stop(str(reason))
