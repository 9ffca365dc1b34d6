"""URLs as Scrapy spells them. Plain ones, which are most, take a short cut that gives the same text."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import urljoin

# Nothing to escape, no segment that starts with a dot, no empty one, and no empty query or fragment.
_CHARACTER = r"[\w!$&()*+,=@~.:%-]"
_SEGMENT = rf"(?![.]|%2[eE]){_CHARACTER}++"
_PATH = rf"(?:{_SEGMENT}/?)*+(?:\?[\w!$&()*+,=@~.:%/;?-]++)?(?:#[\w!$&()*+,=@~.:%/;?-]++)?"
_ORIGIN = r"https?://(?:(?:[a-z0-9-]++\.)*[a-z][a-z0-9-]*+|127\.0\.0\.1)(?::[1-9]\d{1,3}|:[1-5]\d{4})?"
_is_plain_url = re.compile(rf"{_ORIGIN}/{_PATH}", re.ASCII).fullmatch
_is_plain_path = re.compile(rf"(?![^/]*:)(?=[^?#])/?{_PATH}", re.ASCII).fullmatch
_EMPTY_PARTS = re.compile(r"^([^?#]*+(?:\?[^#]++)?)\??(#.+)?#?$", re.DOTALL)
_origin_and_folder = re.compile(r"(https?://[^/]+)[^?#]*/").match


def safe_url(url: str, encoding: str) -> str:
    """The URL with what must be escaped escaped."""
    return url if _is_plain_url(url) else _escaped(url, encoding)


@lru_cache(maxsize=4096)
def _escaped(url: str, encoding: str) -> str:
    from w3lib.url import safe_url_string

    return str(safe_url_string(url, encoding))


@lru_cache(maxsize=8)
def _prefixes(base: str) -> tuple[str, str] | None:
    match = _is_plain_url(base) and _origin_and_folder(base)
    return (match[1], match[0]) if match else None


def join(base: str, href: str) -> str:
    """`urllib.parse.urljoin`, but like Python before 3.14 it drops an empty query or fragment."""
    if type(href) is str and (prefixes := _prefixes(base)):
        if _is_plain_path(href):
            return prefixes[href[0] != "/"] + href
        if _is_plain_url(href):
            return href
    return urljoin(base, _EMPTY_PARTS.sub(r"\1\2", href) if isinstance(href, str) else href)
