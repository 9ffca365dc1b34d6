"""A link that a LinkExtractor found."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(slots=True, unsafe_hash=True)
class Link:
    """An absolute URL, with the text of its element."""

    url: str
    text: str = ""
    fragment: str = ""
    nofollow: bool = False
