"""Helpers that ItemLoader and spiders import."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any


def iflatten(values: Iterable[Any]) -> Iterator[Any]:
    """The leaves of nested iterables. Text and bytes are leaves."""
    for value in values:
        if isinstance(value, str | bytes) or not hasattr(value, "__iter__"):
            yield value
        else:
            yield from iflatten(value)


def flatten(values: Iterable[Any]) -> list[Any]:
    """`iflatten` as a list."""
    return list(iflatten(values))


def extract_regex(regex: str | re.Pattern[str], text: str, replace_entities: bool = True) -> list[str]:
    """The group named `extract` of the first match, or else all groups of all matches."""
    pattern = re.compile(regex)
    if "extract" in pattern.groupindex:
        match = pattern.search(text)
        found = [match["extract"]] if match and match["extract"] is not None else []
    else:
        found = pattern.findall(text) if pattern.groups < 2 else flatten(pattern.findall(text))
    if not replace_entities or "&" not in text:
        return found
    from w3lib.html import replace_entities as replaced

    return [replaced(each, keep=["lt", "amp"]) for each in found]
