"""Settings, each with the priority of whoever gave it."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator, Mapping, MutableMapping
from importlib import import_module
from typing import Any, Self

from . import default_settings

SETTINGS_PRIORITIES = {"default": 0, "command": 10, "addon": 15, "project": 20, "spider": 30, "cmdline": 40}

type Priority = int | str


def get_settings_priority(priority: Priority) -> int:
    """The number of a priority."""
    return SETTINGS_PRIORITIES[priority] if isinstance(priority, str) else priority


class BaseSettings(MutableMapping[Any, Any]):
    """A setting that is absent reads as None."""

    def __init__(self, values: Any = None, priority: Priority = "project") -> None:
        self._entries: dict[Any, tuple[Any, int]] = {}
        self.update(values, priority)

    def set(self, name: Any, value: Any, priority: Priority = "project") -> None:
        """Sets one, unless it has a higher priority."""
        rank = get_settings_priority(priority)
        old, old_rank = self._entries.get(name, (None, rank))
        if rank >= old_rank:
            self._entries[name] = (
                BaseSettings(value, rank) if isinstance(old, BaseSettings) else value,
                rank,
            )

    def update(self, values: Any, priority: Priority = "project") -> None:  # type: ignore[override]
        """Sets those of a mapping, or of a JSON object."""
        for name, value in dict(json.loads(values) if isinstance(values, str) else values or {}).items():
            self.set(name, value, values._entries[name][1] if isinstance(values, BaseSettings) else priority)

    setdict = update

    def setmodule(self, module: Any, priority: Priority = "project") -> None:
        """Sets the upper-case names of a module."""
        names = vars(import_module(module) if isinstance(module, str) else module)
        self.update({name: value for name, value in names.items() if name.isupper()}, priority)

    def setdefault(self, name: Any, default: Any = None, priority: Priority = "project") -> Any:
        """Sets one that is absent, and gives its value."""
        if name not in self:
            self.set(name, default, priority)
        return self[name]

    def get(self, name: Any, default: Any = None) -> Any:
        """One value."""
        return default if self[name] is None else self[name]

    def getbool(self, name: Any, default: bool = False) -> bool:
        """One value, which may be spelled 0, 1, true or false."""
        value = self.get(name, default)
        spelled = str(value).lower()
        return spelled == "true" if spelled in ("true", "false") else bool(int(value))

    def getint(self, name: Any, default: int = 0) -> int:
        """One value as an int."""
        return int(self.get(name, default))

    def getfloat(self, name: Any, default: float = 0.0) -> float:
        """One value as a float."""
        return float(self.get(name, default))

    def getlist(self, name: Any, default: Any = None) -> list[Any]:
        """One value, which may be spelled with commas."""
        value = self.get(name, default) or []
        return value.split(",") if isinstance(value, str) else list(value)

    def getdict(self, name: Any, default: Any = None) -> dict[Any, Any]:
        """One value, which may be spelled as JSON."""
        value = self.get(name, default) or {}
        return dict(json.loads(value) if isinstance(value, str) else value)

    def getdictorlist(self, name: Any, default: Any = None) -> Any:
        """One value, which may be spelled as JSON or with commas."""
        value = self.get(name, {} if default is None else default)
        if not isinstance(value, str):
            return copy.deepcopy(value)
        return json.loads(value) if value.lstrip().startswith(("{", "[")) else value.split(",")

    def getwithbase(self, name: str) -> BaseSettings:
        """A table on top of the one named `NAME_BASE`."""
        return BaseSettings(self.getdict(f"{name}_BASE") | self.getdict(name))

    def getpriority(self, name: Any) -> int | None:
        """The priority of whoever gave a setting."""
        return self._entries[name][1] if name in self._entries else None

    def maxpriority(self) -> int:
        """The highest priority of any."""
        return max((rank for _, rank in self._entries.values()), default=0)

    def copy(self) -> Self:
        """A deep copy."""
        return copy.deepcopy(self)

    frozencopy = copy

    def copy_to_dict(self) -> dict[Any, Any]:
        """All values in plain dicts."""
        return {
            name: value.copy_to_dict() if isinstance(value, BaseSettings) else value
            for name, value in self.items()
        }

    def __getitem__(self, name: Any) -> Any:
        return self._entries[name][0] if name in self._entries else None

    def __setitem__(self, name: Any, value: Any) -> None:
        self.set(name, value)

    def __delitem__(self, name: Any) -> None:
        del self._entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[Any]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class Settings(BaseSettings):
    """Scrapy's defaults, with `values` on top."""

    def __init__(self, values: Mapping[str, Any] | None = None, priority: Priority = "project") -> None:
        super().__init__()
        for name, value in default_settings.ALL.items():
            self.set(
                name,
                BaseSettings(value, "default") if isinstance(value, dict) else copy.copy(value),
                "default",
            )
        self.update(values, priority)
