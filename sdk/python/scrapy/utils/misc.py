"""Odds and ends."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from ..item import Item


def arg_to_iter(value: Any) -> Iterable[Any]:
    """An iterable as it is, nothing for None, and anything else in a list."""
    if value is None:
        return ()
    is_single = isinstance(value, dict | Item | str | bytes) or not hasattr(value, "__iter__")
    return [value] if is_single else value


def load_object(path: Any) -> Any:
    """What a dotted path names. A class or a function stands for itself."""
    if callable(path):
        return path
    module, _, name = str(path).rpartition(".")
    if not module:
        raise ValueError(f"{path} is no dotted path")
    try:
        return getattr(import_module(module), name)
    except AttributeError:
        raise NameError(f"the module {module} has no {name}") from None


def build_from_crawler(cls: Any, crawler: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Makes a component, by its `from_crawler` or `from_settings` if it has one."""
    if hasattr(cls, "from_crawler"):
        return cls.from_crawler(crawler, *args, **kwargs)
    if hasattr(cls, "from_settings"):
        return cls.from_settings(crawler.settings, *args, **kwargs)
    return cls(*args, **kwargs)


def rel_has_nofollow(rel: str | None) -> bool:
    """Whether a `rel` attribute says nofollow."""
    return bool(rel) and "nofollow" in str(rel).lower().replace(",", " ").split()
