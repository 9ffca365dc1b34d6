"""Items as JSON."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import call


def _dataclass_fields(value: object) -> dict[str, Any] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return dict(value) if isinstance(value, Mapping) else None


converters: list[Callable[[Any], Any]] = [_dataclass_fields]
"""Each gives what stands for a value in JSON, or None if it does not know the value's type."""


def _converted(value: object) -> Any:
    return next((plain for convert in converters if (plain := convert(value)) is not None), None)


def _plain(value: object) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return str(value)
    if isinstance(value, bytes):
        return value.decode()
    if (converted := _converted(value)) is not None:
        return converted
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain).encode


def to_json(value: object) -> str:
    """Dates and times become ISO 8601, decimals text, and sets and other iterables lists."""
    text = _encode(value)
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        call.warn_once("some text holds half of a surrogate pair, which UTF-8 lacks; it becomes U+FFFD")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def item_json(item: object) -> str:
    """`to_json` for what must be an item."""
    fields = item if type(item) is dict else _converted(item)
    if not isinstance(fields, dict):
        raise TypeError(f"a spider must give requests, items or None, not {type(item).__name__}")
    return to_json(fields)
