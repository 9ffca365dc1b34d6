"""Responses."""

from __future__ import annotations

from http.client import responses
from typing import Any

from .._crawlbox.stand_ins import missing

open_in_browser = missing("open_in_browser", "use `crawlbox parse` or `crawlbox select` to look at a page")


def get_base_url(response: Any) -> str:
    """What the page's links are relative to."""
    return str(response.base_url)


def response_status_message(status: Any) -> str:
    """A status with its reason phrase."""
    return f"{int(status)} {responses.get(int(status), 'Unknown Status')}"
