"""Why a request did not reach its callback."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .request import Request
    from .response import BaseResponse


class Failure(Exception):
    """What an errback, `process_exception` and `process_spider_exception` get."""

    def __init__(self, kind: str, message: str, request: Request, response: BaseResponse | None) -> None:
        super().__init__(message)
        self.kind = kind
        """Such as `dns`, `connect`, `tls`, `timeout`, `too-large`, `robots`, `dropped` or `rejected`."""
        self.message = message
        self.request = request
        self.response = response
        """The response, if it had reached the spider middlewares."""
