"""Items with declared fields."""

from __future__ import annotations

import copy
from collections.abc import Iterator, KeysView, MutableMapping
from pprint import pformat
from typing import Any, ClassVar, Self


class Field(dict[str, Any]):
    """What is known of a field, such as its `serializer` or its processors."""


class Item(MutableMapping[str, Any]):
    """A mapping that takes only the keys that its class declares with `Field()`."""

    fields: ClassVar[dict[str, Field]] = {}
    _values: dict[str, Any]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        fields: dict[str, Field] = {}
        for base in reversed(cls.__mro__):
            fields |= vars(base).get("fields", {})
            fields |= {name: value for name, value in vars(base).items() if isinstance(value, Field)}
        # A field may share its name with a method, such as `keys` or `copy`.
        for name in [name for name, value in vars(cls).items() if isinstance(value, Field)]:
            delattr(cls, name)
        own = vars(cls).get("fields")
        if own is None:
            cls.fields = fields
        else:
            own.update(fields)

    def __init__(self, /, *args: Any, **values: Any) -> None:
        object.__setattr__(self, "_values", {})
        if args or values:
            for name, value in dict(*args, **values).items():
                self[name] = value

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in self.fields:
            raise KeyError(f"{type(self).__name__} does not support field: {name}")
        self._values[name] = value

    def __delitem__(self, name: str) -> None:
        del self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"read the field as item[{name!r}]" if name in self.fields else name)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"set the field as item[{name!r}] = ...")
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return pformat(self._values)

    def keys(self) -> KeysView[str]:
        """The fields that are set."""
        return self._values.keys()

    def copy(self) -> Self:
        """A shallow copy."""
        return type(self)(self)

    def deepcopy(self) -> Self:
        """A deep copy."""
        return copy.deepcopy(self)

    __copy__ = copy
    __hash__ = object.__hash__
