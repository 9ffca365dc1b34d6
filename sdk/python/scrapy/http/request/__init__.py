"""Scrapy's request."""

from __future__ import annotations

from typing import Any, NoReturn

import crawlbox

from ..._crawlbox.urls import safe_url
from ...exceptions import NotSupported


def NO_CALLBACK(*args: Any, **kwargs: Any) -> NoReturn:
    """Marks a request whose response is for no callback."""
    raise RuntimeError("a request with NO_CALLBACK got a response")


class Request(crawlbox.Request):
    """The SDK's request, with its URL escaped as Scrapy escapes it."""

    def _set_url(self, url: str) -> None:
        self.url = url = safe_url(url, self.encoding)
        if "://" not in url and not url.startswith(("about:", "data:")):
            raise ValueError(f"Missing scheme in request url: {url}")

    @classmethod
    def from_curl(cls, *args: Any, **kwargs: Any) -> NoReturn:
        """Missing."""
        raise NotSupported("Request.from_curl is missing; give the URL, method, headers and body to Request")

    def __await__(self) -> NoReturn:
        raise NotSupported("a Request cannot be awaited; yield it and go on in its callback")
