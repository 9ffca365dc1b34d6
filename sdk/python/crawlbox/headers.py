"""HTTP headers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Self

type Name = str | bytes
type HeaderSource = Mapping[Any, Any] | Iterable[tuple[Name, Any]]


class Headers(dict[Any, Any]):
    """Names in any case, each with a list of values. Text goes in, bytes come out."""

    def __init__(self, source: HeaderSource | None = None, encoding: str = "utf-8") -> None:
        self.encoding = encoding
        if source:
            self.update(source)

    def _key(self, name: Name) -> bytes:
        return (name.encode(self.encoding) if isinstance(name, str) else name).title()

    def _bytes(self, value: object) -> bytes:
        if isinstance(value, bytes):
            return value
        if isinstance(value, str | int):
            return str(value).encode(self.encoding)
        raise TypeError(f"a header value must be text, bytes or an int, not {type(value).__name__}")

    def _values(self, value: Any) -> list[bytes]:
        if isinstance(value, str):
            return [value.encode(self.encoding)]
        if value is None:
            return []
        if isinstance(value, bytes) or not hasattr(value, "__iter__"):
            return [self._bytes(value)]
        return [self._bytes(each) for each in value]

    def __getitem__(self, name: Name) -> bytes | None:
        values: list[bytes] = dict.__getitem__(self, self._key(name))
        return values[-1] if values else None

    def __setitem__(self, name: Name, value: Any) -> None:
        dict.__setitem__(self, self._key(name), self._values(value))

    def __delitem__(self, name: Name) -> None:
        dict.__delitem__(self, self._key(name))

    def __contains__(self, name: Any) -> bool:
        return dict.__contains__(self, self._key(name))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.items()), self.encoding)

    def get(self, name: Name, default: Any = None) -> bytes | None:
        """The last value."""
        values = dict.get(self, self._key(name)) or self._values(default)
        return values[-1] if values else None

    def getlist(self, name: Name, default: Any = None) -> list[bytes]:
        """All values."""
        values: list[bytes] | None = dict.get(self, self._key(name))
        return self._values(default) if values is None else values

    def appendlist(self, name: Name, value: Any) -> None:
        """Adds a value."""
        self.setdefault(name).extend(self._values(value))

    def setdefault(self, name: Name, default: Any = None) -> Any:
        """Sets the header unless it is there, and gives its values."""
        return dict.setdefault(self, self._key(name), self._values(default))

    def pop(self, name: Name, *default: Any) -> Any:
        """Removes the header and gives its values."""
        return dict.pop(self, self._key(name), *default)

    def update(self, source: HeaderSource) -> None:  # type: ignore[override]
        """Replaces the headers that `source` names."""
        gathered: dict[bytes, list[bytes]] = {}
        for name, value in source.items() if isinstance(source, Mapping) else source:
            gathered.setdefault(self._key(name), []).extend(self._values(value))
        dict.update(self, gathered)

    def values(self) -> list[bytes | None]:  # type: ignore[override]
        """The last value of each header."""
        return [self[name] for name in self]

    def copy(self) -> Self:
        """A copy that shares no list."""
        return type(self)(self, self.encoding)

    def to_tuple_list(self) -> list[tuple[str, str]]:
        """Each name and value as text."""
        return [(self._text(name), self._text(value)) for name, values in self.items() for value in values]

    def to_unicode_dict(self) -> dict[str, str]:
        """Each name with its values joined by commas. A name may be looked up in any case."""
        return _AnyCase((self._text(name), self._text(b",".join(values))) for name, values in self.items())

    def to_string(self) -> bytes:
        """The headers as they are sent."""
        return b"\r\n".join(name + b": " + value for name, values in self.items() for value in values)

    def _text(self, value: bytes) -> str:
        return value.decode(self.encoding, "replace")

    has_key = __contains__
    setlist = __setitem__
    setlistdefault = setdefault


class _AnyCase(dict[str, str]):
    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.title())

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name.title())

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name.title(), default)
