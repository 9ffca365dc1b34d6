"""Warns where the sandbox answers "there is none" to a question that has another answer outside it."""

from __future__ import annotations

import locale
import os
import sys
from types import FrameType
from typing import Any

from crawlbox._glue import call
from crawlbox._glue.report import is_authors

# These only pass the author's question on.
_GO_BETWEENS = {__package__, "os", "genericpath", "pathlib", "collections", "_collections_abc"}
_real_stat, _real_setlocale = os.stat, locale.setlocale


def _warn(what: str, cure: str) -> None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _GO_BETWEENS:
        frame = frame.f_back
    if frame and is_authors(frame.f_code.co_filename):
        call.warn_once(f"{what} (at {frame.f_code.co_filename.lstrip('/')}:{frame.f_lineno}); {cure}")


class _Environment(os._Environ):  # type: ignore[type-arg]
    def __getitem__(self, name: str) -> Any:
        try:
            return super().__getitem__(name)
        except KeyError:
            _warn("the sandbox has no environment variables", "pass the value with -a or -s")
            raise


def _stat(path: Any, **options: Any) -> Any:
    try:
        return _real_stat(path, **options)
    except FileNotFoundError:
        _warn("a file is not in the sandbox", "if it should be, add --grant files=DIR")
        raise


def _setlocale(category: int, name: Any = None) -> str:
    """WASI accepts any locale and then behaves as C, which would misread numbers and dates."""
    language = name if isinstance(name, str | None) else name[0]
    if language and language.partition(".")[0] not in ("C", "POSIX"):
        raise locale.Error(
            f"the sandbox has only the C locale, not {language}; spell out the names and separators"
        )
    return _real_setlocale(category, name)


def install() -> None:
    """Stands in for the functions that ask."""
    os.environ.__class__ = _Environment
    vars(os).update(stat=_stat)
    vars(locale).update(setlocale=_setlocale)
