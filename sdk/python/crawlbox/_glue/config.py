"""Sets a plugin's attributes from its config. The command line has only text, so text may stand for any value."""

from __future__ import annotations

import collections.abc
import json
import types
import typing
from contextlib import suppress
from typing import Any

from .. import roles

_NOT_KEYS = frozenset(vars(roles.Plugin)) | {"custom_settings"}


def _keys(component: object) -> dict[str, Any]:
    """Each public attribute that is no method, with its type."""
    defaults = {name: getattr(component, name) for name in dir(component) if name not in _NOT_KEYS}
    kinds: dict[str, Any] = {name: type(value) for name, value in defaults.items() if not callable(value)}
    kinds |= typing.get_type_hints(type(component))
    return {
        name: kind
        for name, kind in kinds.items()
        if name[0] != "_"
        and name not in _NOT_KEYS
        and not name.isupper()
        and typing.get_origin(kind) is not typing.ClassVar
    }


def _converted(value: Any, kind: Any) -> Any:
    origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _converted(value, next(choice for choice in arguments if choice is not type(None)))
    if origin not in (bool, int, float, dict, list, tuple, set, collections.abc.Sequence):
        return value
    spelled = value
    if isinstance(value, str):
        with suppress(ValueError):
            spelled = json.loads(value.lower() if origin is bool else value)
    if origin in (list, tuple, set, collections.abc.Sequence):
        entries = spelled if isinstance(spelled, list) else [value]
        collect = list if origin is collections.abc.Sequence else origin
        return collect(_converted(entry, arguments[0] if arguments else Any) for entry in entries)
    if (
        type(spelled) is origin
        or (origin is float and type(spelled) is int)
        or (origin is bool and spelled in (0, 1))
    ):
        return origin(spelled)
    raise ValueError(f"{value!r} is no {origin.__name__}")


def apply(components: list[Any], values: dict[str, Any]) -> None:
    """Gives each value to the components that have an attribute of its name."""
    keys = [(component, _keys(component)) for component in components]
    for key, value in values.items():
        name = key.replace("-", "_")
        takers = [(component, kinds[name]) for component, kinds in keys if name in kinds]
        if not takers:
            known = ", ".join(sorted({name for _, kinds in keys for name in kinds}))
            raise ValueError(f"unknown key {key}; it takes {known or 'none'}")
        for component, kind in takers:
            try:
                setattr(component, name, _converted(value, kind))
            except ValueError as error:
                raise ValueError(f"{key}: {error}") from None
