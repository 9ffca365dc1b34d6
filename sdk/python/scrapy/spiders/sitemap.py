"""A spider that follows sitemaps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .._crawlbox.urls import join
from ..http import Request, XmlResponse
from ..utils.gz import gunzip, gzip_magic_number
from ..utils.sitemap import Sitemap, sitemap_urls_from_robots
from .base import Spider

type Entry = dict[str, Any]


def iterloc(entries: Iterable[Entry], alt: bool = False) -> Iterator[str]:
    """The URL of each entry, and with `alt` those of its alternates."""
    for entry in entries:
        yield from filter(None, [entry["loc"], *(entry.get("alternate", ()) if alt else ())])


class SitemapSpider(Spider):
    """Gives each page in `sitemap_urls` to the callback of the first of `sitemap_rules` that matches it."""

    sitemap_urls: Sequence[str] = ()
    sitemap_rules: Sequence[tuple[Any, Any]] = (("", "parse"),)
    sitemap_follow: Sequence[Any] = ("",)
    sitemap_alternate_links = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cbs = [
            (re.compile(pattern), getattr(self, callback) if isinstance(callback, str) else callback)
            for pattern, callback in self.sitemap_rules
        ]
        self._follow = [re.compile(pattern) for pattern in self.sitemap_follow]

    def start_requests(self) -> Iterable[Any]:
        """A request for each sitemap or robots.txt."""
        return (Request(url, self._parse_sitemap) for url in self.sitemap_urls)

    def sitemap_filter(self, entries: Iterable[Entry]) -> Iterable[Entry]:
        """The entries to keep."""
        return entries

    def sitemap_request(
        self, loc: str, callback: Any, entry: Entry, *, source: str, response: Any
    ) -> Request | None:
        """The request for one entry."""
        return Request(loc, callback)

    def _get_sitemap_body(self, response: Any) -> bytes | None:
        if gzip_magic_number(response):
            return gunzip(response.body)
        is_xml = isinstance(response, XmlResponse) or response.url.endswith((".xml", ".xml.gz"))
        return response.body if is_xml else None

    def _parse_sitemap(self, response: Any) -> Iterator[Any]:
        entries: Iterable[Entry]
        if response.url.endswith("/robots.txt"):
            source = "robotstxt"
            entries = ({"loc": url} for url in sitemap_urls_from_robots(response.body, response.url))
        else:
            sitemap = Sitemap(self._get_sitemap_body(response) or b"")
            if sitemap.type not in ("sitemapindex", "urlset"):
                self.logger.warning("%s is no sitemap", response.url)
                return
            source, entries = sitemap.type, self.sitemap_filter(sitemap)
        rules = (
            self._cbs if source == "urlset" else [(pattern, self._parse_sitemap) for pattern in self._follow]
        )
        for entry in entries:
            for location in iterloc([entry], self.sitemap_alternate_links):
                url = join(response.url, location)
                callback = next((callback for pattern, callback in rules if pattern.search(url)), None)
                if callback and url.lower().startswith(("http:", "https:")):
                    yield self.sitemap_request(url, callback, entry, source=source, response=response)
