"""Exceptions that a hook raises to say what it wants."""

from __future__ import annotations


class IgnoreRequest(Exception):
    """From a middleware: give up the request in hand."""


class DropItem(Exception):
    """From a pipeline: leave the item out."""

    def __init__(self, message: object = "", log_level: str | None = None) -> None:
        super().__init__(message)
        self.log_level = log_level


class CloseSpider(Exception):
    """From a spider: end the crawl once the requests in flight are done."""

    def __init__(self, reason: str = "cancelled", *, error: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.error = error


class NotSupported(Exception):
    """Something that cannot be done in the sandbox. The message says what to use instead."""
