"""Scrapy's responses."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import crawlbox
from crawlbox.response import BaseResponse

from ..._crawlbox.urls import join, safe_url
from ...exceptions import NotSupported
from ...selector import Selector
from ..request import Request

_NOT_TEXT = "Response content isn't text"
_ENCODING_POSITION = 5


class Response(BaseResponse):
    """A response whose body is not text."""

    _request_class = Request
    certificate = ip_address = protocol = None

    def __init__(
        self,
        *args: Any,
        certificate: Any = None,
        ip_address: Any = None,
        protocol: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(*args, **options)

    @cached_property
    def url(self) -> str:
        """The URL of its request, without the fragment."""
        return self._live().url().partition("#")[0]

    def urljoin(self, url: str) -> str:
        """Resolves a link."""
        return join(self.url, url)

    def __getattr__(self, name: str) -> Any:
        if name in ("css", "xpath", "jmespath"):
            raise NotSupported(_NOT_TEXT)
        if name == "text":
            raise AttributeError(_NOT_TEXT)
        return object.__getattribute__(self, name)


class TextResponse(Response, crawlbox.Response):
    """A response whose body is text."""

    _selector_type: str | None = None

    @cached_property
    def selector(self) -> Selector:
        """The whole document."""
        return Selector(self)

    def jmespath(self, query: str, **options: Any) -> Any:
        """What a JMESPath query gives from the body."""
        return self.selector.jmespath(query, **options)

    @cached_property
    def base_url(self) -> str:
        """What links are relative to: the page's `<base>`, or else its URL."""
        url = self.url
        if self._handle:
            base = self._handle.join("")
        elif "<base" in self.text.lower():
            base = join(url, Selector(self, type="html").xpath("//base/@href").get("").strip())
        else:
            return url
        return url if base == url.partition("#")[0] else safe_url(base, self.encoding)

    def urljoin(self, url: str) -> str:
        """Resolves a link against `base_url`."""
        return join(self.base_url, url)

    def follow(self, url: Any, callback: Any = None, *args: Any, **options: Any) -> crawlbox.Request:
        """A request for a link, whose query is encoded as the page is."""
        if len(args) <= _ENCODING_POSITION and options.get("encoding") is None:
            options["encoding"] = self.encoding
        return BaseResponse.follow(self, url, callback, *args, **options)

    def follow_all(
        self,
        urls: Any = None,
        callback: Any = None,
        *args: Any,
        css: str | None = None,
        xpath: str | None = None,
        **options: Any,
    ) -> Iterator[crawlbox.Request]:
        """`follow` for each of `urls`, or for each link that `css` or `xpath` selects."""
        if sum(source is not None for source in (urls, css, xpath)) != 1:
            raise ValueError("follow_all takes exactly one of urls, css and xpath")
        if urls is None:
            urls = self.xpath(xpath or "") if css is None else self.css(css)
        return BaseResponse.follow_all(self, urls, callback, *args, **options)


class HtmlResponse(TextResponse):
    """A page."""

    _selector_type = "html"


class XmlResponse(TextResponse):
    """An XML document."""

    _selector_type = "xml"


class JsonResponse(TextResponse):
    """A JSON document."""

    _selector_type = "json"
