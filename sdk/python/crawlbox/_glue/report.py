"""Tells an exception in the terms of the plugin's author."""

from __future__ import annotations

import traceback

from componentize_py_types import Err

from . import advice

_MAX_FRAMES = 20
_LIBRARIES = ("/python/", "/site-packages/", "/0/", "/1/", "/world/", "/bundled/", "<")


def is_authors(filename: str) -> bool:
    """Whether a file is the plugin's own, and not a library's."""
    return not filename.startswith(_LIBRARIES)


def _advice(error: BaseException) -> str | None:
    if isinstance(error, ImportError) and error.name:
        is_missing = isinstance(error, ModuleNotFoundError)
        return (
            advice.for_import(error.name)
            if is_missing or error.name.startswith(("scrapy", "twisted"))
            else None
        )
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    return (
        next(filter(None, map(advice.for_use, modules)), None)
        if isinstance(error, OSError | RuntimeError)
        else None
    )


def summary(error: BaseException) -> str:
    """One line: the cause, the author's file and line, and what to use instead if that is known."""
    if isinstance(error, SyntaxError) and error.filename and is_authors(error.filename):
        return f"SyntaxError: {error.msg} (at {error.filename.lstrip('/')}:{error.lineno})"
    if isinstance(error, Err):
        text = str(error.value)
    else:
        text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if frames := _authors_frames(error):
        text += f" (at {frames[-1].filename.lstrip('/')}:{frames[-1].lineno})"
    return f"{text}; {cure}" if (cure := _advice(error)) else text


def _authors_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if is_authors(frame.filename)][
        -_MAX_FRAMES:
    ]


def explain(error: BaseException) -> str:
    """`summary`, then the author's part of the traceback."""
    lines = (
        f"\n  {frame.filename.lstrip('/')}:{frame.lineno} in {frame.name}: {frame.line}"
        for frame in _authors_frames(error)
    )
    return summary(error) + "".join(lines)
