"""Stands in for modules that cannot be imported, so that the code around them can still be loaded."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from crawlbox._glue import advice

from .stand_ins import missing


class _Stub(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return missing(f"{self.__name__}.{name}", advice.for_import(self.__name__))


@contextmanager
def stubbed(modules: Iterable[str]) -> Iterator[None]:
    """While this lasts the modules can be imported, and any name from them. Using such a name fails."""
    added, patched = [], []
    for module in modules:
        for name in (module.rsplit(".", depth)[0] for depth in range(module.count("."), -1, -1)):
            try:
                found = import_module(name)
            except Exception:
                sys.modules[name] = stub = _Stub(name)
                stub.__path__ = []
                added.append(name)
                continue
            if name == module and type(found) is ModuleType:
                found.__class__ = _Stub
                patched.append(found)
    try:
        yield
    finally:
        for name in added:
            del sys.modules[name]
        for found in patched:
            found.__class__ = ModuleType
