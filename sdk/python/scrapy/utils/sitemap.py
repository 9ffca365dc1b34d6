"""Sitemaps as the dicts that `sitemap_filter` gets, which hold every child of an entry."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from ..http import XmlResponse
from ..selector import Selector
from .python import to_bytes, to_unicode

_ENTRIES = "/*/*[local-name() = 'url' or local-name() = 'sitemap']"
_SITEMAP_LINE = re.compile(r"^\s*sitemap:(.*)", re.IGNORECASE | re.MULTILINE)


class Sitemap:
    """`type` is `urlset` or `sitemapindex`."""

    def __init__(self, xmltext: bytes | str) -> None:
        response = XmlResponse("", headers={"Content-Type": "text/xml"}, body=to_bytes(xmltext))
        self._document: Any = Selector(response)
        self.type: str = self._document.xpath("local-name(/*)").get()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        # A few calls for the whole sitemap, since it may have 50,000 entries.
        tree = self._document._tree
        entries, children = (tree.nodes(xpath) for xpath in (_ENTRIES, _ENTRIES + "/*"))
        counts = tree.each(entries, "count(*)")
        values = "string(self::*[local-name() != 'link']/node()[1][self::text()] | self::*[@rel = 'alternate']/@href)"
        fields = zip(tree.each(children, "local-name()"), tree.each(children, values), strict=True)
        for count in counts:
            entry: dict[str, Any] = {}
            for _, (name, value) in zip(range(int(float(count))), fields, strict=False):
                if name != "link":
                    entry[name] = value.strip()
                elif value:
                    entry.setdefault("alternate", []).append(value)
            if "loc" in entry:
                yield entry


def sitemap_urls_from_robots(robots_text: bytes | str, base_url: str | None = None) -> Iterator[str]:
    """The sitemaps that a robots.txt names."""
    lines = _SITEMAP_LINE.findall(to_unicode(robots_text, errors="replace"))
    return (urljoin(base_url or "", url.strip()) for url in lines)
