"""The URL of a request or a response, in parts."""

from __future__ import annotations

from typing import Any
from urllib.parse import ParseResult, urlparse


def urlparse_cached(holder: Any) -> ParseResult:
    """`urlparse` of a URL, or of that of a request or a response."""
    return urlparse(str(getattr(holder, "url", holder)))
