"""URLs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from urllib.parse import ParseResult, urlparse


def _parsed(url: str | ParseResult) -> ParseResult:
    return urlparse(url) if isinstance(url, str) else url


def url_is_from_any_domain(url: str | ParseResult, domains: Iterable[str]) -> bool:
    """Whether the URL's host, with its port, is one of these or below one."""
    host = "." + _parsed(url).netloc.lower()
    return host != "." and any(host.endswith("." + domain.lower()) for domain in domains)


def url_is_from_spider(url: str | ParseResult, spider: Any) -> bool:
    """Whether the URL is in the spider's domains, of which its name is one."""
    return url_is_from_any_domain(url, [spider.name, *getattr(spider, "allowed_domains", ())])


def url_has_any_extension(url: str | ParseResult, extensions: Iterable[str]) -> bool:
    """Whether the URL's path ends in one of these."""
    return _parsed(url).path.lower().endswith(tuple(extensions))


def __getattr__(name: str) -> Any:
    # Spiders long imported w3lib's functions from here.
    import w3lib.url

    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(w3lib.url, name)
