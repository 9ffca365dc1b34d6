"""Failures as Scrapy's errbacks know them."""

from __future__ import annotations

import traceback
from typing import Any, NoReturn

import crawlbox

from .. import exceptions
from ..spidermiddlewares.httperror import HttpError

_BY_KIND: dict[str, type[Exception]] = {
    "dns": exceptions.CannotResolveHostError,
    "connect": exceptions.DownloadConnectionRefusedError,
    "timeout": exceptions.DownloadTimeoutError,
    "too-large": exceptions.DownloadCancelledError,
    "cut-body": exceptions.ResponseDataLossError,
    "undecodable": exceptions.DecompressionError,
    **dict.fromkeys(("refused", "robots", "offsite", "dropped"), exceptions.IgnoreRequest),
}


def exception_of(failure: crawlbox.Failure) -> Exception:
    """The exception that Scrapy would have raised."""
    if failure.kind == "rejected":
        return HttpError(failure.response, "Ignoring non-200 response")
    return _BY_KIND.get(failure.kind, exceptions.DownloadFailedError)(failure.message)


class Failure:
    """An exception as `value`, with the `request` that it befell."""

    def __init__(self, value: BaseException, request: Any = None) -> None:
        self.value = value
        self.type = type(value)
        self.request = request

    def check(self, *classes: Any) -> Any:
        """The first of these that the exception is, or None."""
        return next((cls for cls in classes if isinstance(self.value, cls)), None)

    def trap(self, *classes: Any) -> Any:
        """`check`, but it raises the exception if that is none of these."""
        return self.check(*classes) or self.raiseException()

    def raiseException(self) -> NoReturn:
        """Raises the exception."""
        raise self.value

    def getErrorMessage(self) -> str:
        """The exception's text."""
        return str(self.value)

    def getTraceback(self, *args: Any, **kwargs: Any) -> str:
        """The exception with its traceback."""
        return "".join(traceback.format_exception(self.value))

    getBriefTraceback = getTraceback

    def __repr__(self) -> str:
        return (
            f"<twisted.python.failure.Failure {self.type.__module__}.{self.type.__qualname__}: {self.value}>"
        )
