"""Finds one spider among a project's files, and imports no other."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator
from types import ModuleType

from ..spiders import Spider
from .audit import source_of

_NAME = re.compile(
    rb"""(?:^[ \t]+|:[ \t]*)name\s*(?::\s*[\w\[\]| ]+)?=\s*[ru]?["']([^"'\n]+)["']""", re.MULTILINE
)


def spiders_in(module: ModuleType) -> list[type[Spider]]:
    """The spiders with a name that a module defines."""
    return [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Spider)
        and value.__module__ == module.__name__
        and getattr(value, "name", None)
    ]


def module_of(path: str) -> str:
    """The name of the module in a file."""
    return path.lstrip("/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _sources(packages: list[str]) -> Iterator[tuple[str, bytes]]:
    for package in packages:
        folder = "/" + package.replace(".", "/")
        paths = [
            f"{parent}/{name}"
            for parent, _, names in os.walk(folder)
            for name in names
            if name.endswith(".py")
        ]
        for path in paths or filter(None, [source_of(package)]):
            with open(path, "rb") as file:
                yield path, file.read()


def candidates(packages: list[str], name: str) -> list[str]:
    """The files that may define the spider: those that assign the name, or else those that mention it."""
    wanted = name.encode()
    mentioning = [
        (path, text) for path, text in _sources(packages) if wanted in text or path.endswith(f"/{name}.py")
    ]
    assigning = [path for path, text in mentioning if wanted in _NAME.findall(text)]
    # One whose name is a plain other word is another spider.
    return assigning or [path for path, text in mentioning if not _NAME.search(text) and b"class " in text]


def _names(packages: list[str]) -> list[str]:
    return sorted(
        {found.decode(errors="replace") for _, text in _sources(packages) for found in _NAME.findall(text)}
    )


def only_name(packages: list[str]) -> str:
    """The name of a project's one spider."""
    names = _names(packages)
    if len(names) != 1:
        raise LookupError(
            f"the project has {len(names)} spiders; name the file of one: {', '.join(names[:10])}"
        )
    return names[0]


def not_found(packages: list[str], name: str) -> str:
    """Says that there is no such spider, and which there are."""
    names = _names(packages)
    near = difflib.get_close_matches(name, names, 5, 0.5) or names[:10]
    return f"the project has no spider named {name} in SPIDER_MODULES" + (
        f"; it has {', '.join(near)}" if near else ""
    )
