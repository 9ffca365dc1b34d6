"""The failure of a response whose status the spider does not handle."""

from __future__ import annotations

from typing import Any

from ..exceptions import IgnoreRequest


class HttpError(IgnoreRequest):
    """Has the `response`."""

    def __init__(self, response: Any, *args: object) -> None:
        super().__init__(*args)
        self.response = response
