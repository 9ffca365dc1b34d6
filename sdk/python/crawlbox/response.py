"""What a server answered."""

from __future__ import annotations

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, ClassVar, Self

from componentize_py_types import Err
from wit_world.imports.crawlbox.plugin_v0_1 import http, links, urls

from ._glue import call
from ._glue.headers import HeaderReading
from ._glue.tree import Tree
from .headers import Headers, HeaderSource
from .links import Following, Link, Links
from .request import Callback, Request
from .selector import Selector, SelectorList

# Where Python's codec of that name is missing or narrower than what browsers decode.
_CODECS = {
    "Big5": "big5hkscs",
    "EUC-KR": "cp949",
    "ISO-8859-8-I": "iso8859-8",
    "Shift_JIS": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "latin-1",
    "replacement": "utf-8",
}
_HTML_SPACE = " \t\n\r\f"


@cache
def _codec(charset: str) -> str:
    return _CODECS.get(charset) or codecs.lookup(charset).name


class BaseResponse:
    """A response whose body need not be text."""

    attributes: ClassVar[tuple[str, ...]] = ("url", "status", "headers", "body", "flags", "request")
    _request_class: ClassVar[type[Request]] = Request
    # A response that came from the host reads each attribute from there on first use.
    _handle: http.Response | None = None
    _header_reading: HeaderReading | None = None
    _body_read = b""
    request: Request

    def __init__(
        self,
        url: str,
        status: int = 200,
        headers: HeaderSource | None = None,
        body: bytes | None = b"",
        flags: list[str] | None = None,
        request: Request | None = None,
    ) -> None:
        if not isinstance(url, str):
            raise TypeError(f"a response's URL must be a str, not {type(url).__name__}")
        if not isinstance(body, bytes | None):
            raise TypeError(f"the body of a {type(self).__name__} must be bytes, not {type(body).__name__}")
        self.url = url
        self.status = int(status)
        self.headers = Headers(headers)
        self.body = body or b""
        self.flags = list(flags or ())
        self.request = request  # type: ignore[assignment]

    def _live(self) -> http.Response:
        if self._handle is None:
            raise ValueError(f"this works only on the response in hand, and {self} is another")
        return self._handle

    def _detach(self) -> None:
        for name in self.attributes:
            getattr(self, name)
        self._handle = None

    @cached_property
    def url(self) -> str:
        """The URL of its request."""
        return self._live().url()

    @cached_property
    def status(self) -> int:
        """The HTTP status."""
        return self._live().status()

    @cached_property
    def headers(self) -> Headers:
        """The HTTP headers."""
        self._header_reading = HeaderReading(self._live())
        return self._header_reading.headers()

    @cached_property
    def body(self) -> bytes:
        """The body, decompressed."""
        self._body_read = self._live().body()
        return self._body_read

    @cached_property
    def flags(self) -> list[str]:
        """Any of `cached`, `made` (by a plugin) and `skipped`."""
        return self._live().marks()

    @property
    def meta(self) -> dict[str, Any]:
        """The meta of its request."""
        return self.request.meta

    @property
    def cb_kwargs(self) -> dict[str, Any]:
        """The keyword arguments of its request."""
        return self.request.cb_kwargs

    def urljoin(self, url: str) -> str:
        """Resolves a link as a browser would on this page."""
        return self._handle.join(str(url)) if self._handle else urls.join(self.url, str(url))

    def follow(
        self, url: str | Link | Selector, callback: Callback | None = None, *args: Any, **options: Any
    ) -> Request:
        """A request for a link, which may be relative or a selected `<a>`. Options are those of `Request`."""
        return self._request_class(
            self.urljoin(url if type(url) is str else _href(url)), callback, *args, **options
        )

    def follow_all(
        self,
        urls: Iterable[str | Link | Selector],
        callback: Callback | None = None,
        *args: Any,
        **options: Any,
    ) -> Iterator[Request]:
        """`follow` for each link. Selected elements that are no links are left out."""
        hrefs: Iterable[Any] = _hrefs(urls) if isinstance(urls, SelectorList) else iter(urls)
        return (self.follow(href, callback, *args, **options) for href in hrefs)

    def replace(self, *args: Any, cls: type[Self] | None = None, **changes: Any) -> Self:
        """The same response but for `changes`, which are arguments of the constructor."""
        changes |= zip(BaseResponse.attributes, args, strict=False)
        kept = {name: getattr(self, name) for name in self.attributes if name not in changes}
        return (cls or type(self))(**kept, **changes)

    def copy(self) -> Self:
        """The same response."""
        return self.replace()

    def __getstate__(self) -> object:
        raise TypeError("a response cannot be pickled")

    def __deepcopy__(self, memo: object) -> Self:
        return self.replace()

    __copy__ = copy

    def __repr__(self) -> str:
        return f"<{self.status} {self.url}>"


def _href(link: Any) -> str:
    if isinstance(link, str):
        return link
    if isinstance(link, Selector):
        return link._href().strip(_HTML_SPACE)
    if not hasattr(link, "nofollow"):
        raise ValueError(f"a link to follow must be a str, a Link or one Selector, not {type(link).__name__}")
    return str(link.url)


def _hrefs(selectors: SelectorList[Any]) -> Iterator[str]:
    for selector in selectors:
        with suppress(ValueError):
            yield _href(selector)


class Response(BaseResponse):
    """A response. Its body and its tree stay in the host until they are asked for."""

    attributes = (*BaseResponse.attributes, "encoding")

    def __init__(
        self,
        url: str,
        status: int = 200,
        headers: HeaderSource | None = None,
        body: bytes | str | None = b"",
        *args: Any,
        encoding: str | None = None,
        **options: Any,
    ) -> None:
        if isinstance(body, str):
            self.text = body
            encoding = encoding or "utf-8"
            body = body.encode(encoding)
        if encoding:
            self.encoding = encoding
        super().__init__(url, status, headers, body, *args, **options)

    @cached_property
    def encoding(self) -> str:
        """The name of the body's codec."""
        try:
            return _codec(
                (self._handle or http.Response.create(200, self._host_type(), self.body)).encoding()
            )
        except Err:
            # The host makes no response while no request is in hand.
            return "utf-8"

    def _host_type(self) -> list[http.Header]:
        return [http.Header("content-type", self.headers.get("content-type") or b"text/html")]

    @cached_property
    def text(self) -> str:
        """The body, decoded as a browser would."""
        if self._handle:
            return self._handle.text()
        return self.body.decode(self.encoding, "replace").removeprefix("\ufeff")

    def json(self) -> Any:
        """The body as JSON."""
        return self._json

    @cached_property
    def _json(self) -> Any:
        try:
            return json.loads(self.body)
        except UnicodeDecodeError:
            return json.loads(self.text)

    def _tree(self, shape: Any) -> Tree:
        return Tree(shape, self._handle or self.text)

    @cached_property
    def selector(self) -> Selector:
        """The whole document."""
        return Selector._of(self._tree(Selector._html_shape), "html")

    def css(self, query: str) -> SelectorList[Any]:
        """What a CSS selector matches. It may end in `::text` or `::attr(name)`."""
        return self.selector.css(query)

    def xpath(self, query: str, **variables: Any) -> SelectorList[Any]:
        """What an XPath 1.0 expression gives."""
        return self.selector.xpath(query, **variables)

    def links(self, which: Links | None = None) -> list[Link]:
        """The page's links in document order, repeats included."""
        return links.find_links(self._live(), which.json if which else "{}")

    def follow_links(
        self, which: Links | None = None, callback: Callback | None = None, **options: Any
    ) -> Following:
        """Yield this to schedule the page's links inside the host. Options are those of `Request`."""
        return Following(self, which.json if which else "{}", Request(self.url, callback, **options))

    def markdown(self) -> str:
        """The page as Markdown, with absolute links."""
        return self._live().markdown()


def response_from[R: BaseResponse](cls: type[R], handle: http.Response, request: Request) -> R:
    """A view of a response in the host, which copies it out if it is kept past the hook."""
    response = cls.__new__(cls)
    response._handle = handle
    response.request = request
    call.lend(response)
    return response
