"""Text and collections."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from parsel.utils import flatten as flatten
from parsel.utils import iflatten as iflatten


def to_bytes(text: str | bytes, encoding: str | None = None, errors: str = "strict") -> bytes:
    """Text as bytes."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"expected a str or bytes, not {type(text).__name__}")
    return text if isinstance(text, bytes) else text.encode(encoding or "utf-8", errors)


def to_unicode(text: str | bytes, encoding: str | None = None, errors: str = "strict") -> str:
    """Bytes as text."""
    return text if isinstance(text, str) else to_bytes(text).decode(encoding or "utf-8", errors)


def is_listlike(value: object) -> bool:
    """Whether a value is iterable and no text."""
    return hasattr(value, "__iter__") and not isinstance(value, str | bytes)


def unique[T](values: Iterable[T], key: Callable[[T], Any] = lambda value: value) -> list[T]:
    """The first value for each key."""
    first: dict[Any, T] = {}
    for value in values:
        first.setdefault(key(value), value)
    return list(first.values())


def without_none_values(values: Any) -> Any:
    """A mapping or a sequence without its Nones."""
    if isinstance(values, Mapping):
        return {key: value for key, value in values.items() if value is not None}
    return type(values)(value for value in values if value is not None)


def global_object_name(value: Any) -> str:
    """The name by which a class or a function is imported."""
    return f"{value.__module__}.{value.__qualname__}"
