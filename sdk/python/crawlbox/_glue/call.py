"""What lasts for one call from the host."""

from __future__ import annotations

import functools
import logging
import weakref
from collections.abc import Callable
from typing import Any, Protocol, cast

from componentize_py_types import Err

from .report import explain

_MAX_ERRORS = 5


class Loan(Protocol):
    """A view of something in the host."""

    def _detach(self) -> None:
        """Copies out what it needs, because its handle is about to die."""


_loans: list[weakref.ref[Loan]] = []
_errors: list[str] = []
_warned: set[str] = set()


def lend(view: Loan) -> None:
    """Detaches `view` at the end of this call, if the plugin has kept it."""
    _loans.append(weakref.ref(view))


def fail(error: BaseException | str) -> None:
    """Makes this call end in an error, but lets it go on."""
    if len(_errors) < _MAX_ERRORS:
        _errors.append(error if isinstance(error, str) else explain(error))


def warn_once(message: str) -> None:
    """Logs a warning the first time."""
    if message not in _warned:
        _warned.add(message)
        logging.getLogger().warning(message)


def hook[**P, R](export: Callable[P, R]) -> Callable[P, R]:
    """Wraps an export. An exception that left it would trap, so it becomes the error that the contract has."""

    @functools.wraps(export)
    def guarded(*arguments: Any) -> Any:
        try:
            result = export(*arguments)  # type: ignore[call-arg]
        except MemoryError as error:
            # Only a trap gets a fresh instance, and with it the memory back.
            raise MemoryError("the plugin ran out of memory; see limits.memory") from error
        except BaseException as error:
            fail(error)
        for loan in _loans:
            if (view := loan()) is not None:
                view._detach()
        _loans.clear()
        if _errors:
            text = "\n".join(_errors).encode(errors="replace").decode()
            _errors.clear()
            raise Err(text)
        return result

    return cast("Callable[P, R]", guarded)
