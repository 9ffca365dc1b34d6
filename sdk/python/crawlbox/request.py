"""Something to fetch."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from .headers import Headers, HeaderSource

if TYPE_CHECKING:
    from ._glue.requests import Source

type Callback = Callable[..., Any] | str
type Cookies = dict[Any, Any] | list[dict[str, Any]]


class Request:
    """A request. `callback` and `errback` are methods of the spider, or their names.

    `meta` and `cb_kwargs` may hold any value that can be pickled. Other plugins see the plain values in `meta`.
    """

    attributes: ClassVar[tuple[str, ...]] = (
        *("url", "callback", "method", "headers", "body", "cookies", "meta", "encoding"),
        *("priority", "dont_filter", "errback", "flags", "cb_kwargs"),
    )
    encoding = "utf-8"
    # A request that came from the host reads each attribute from there on first use.
    _source: Source | None = None
    # The request from the host that this one replaces.
    _origin: Request | None = None

    def __init__(
        self,
        url: str,
        callback: Callback | None = None,
        method: str = "GET",
        headers: HeaderSource | None = None,
        body: bytes | str | None = None,
        cookies: Cookies | None = None,
        meta: Mapping[str, Any] | None = None,
        encoding: str = "utf-8",
        priority: int = 0,
        dont_filter: bool = False,
        errback: Callback | None = None,
        flags: list[str] | None = None,
        cb_kwargs: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(url, str):
            raise TypeError(f"a request's URL must be a str, not {type(url).__name__}")
        # Only what differs from the default is stored, so that only that is sent to the host.
        if encoding != "utf-8":
            self.encoding = encoding
        if meta:
            self.meta = dict(meta)
        self._set_url(url)
        if callback is not None:
            self.callback = callback
        if method != "GET":
            self.method = str(method).upper()
        if headers:
            self.headers = Headers(headers, encoding)
        if body:
            self._set_body(body)
        if cookies:
            self.cookies = cookies
        if priority != 0:
            if not isinstance(priority, int):
                raise TypeError(f"a request's priority must be an int, not {priority!r}")
            self.priority = priority
        if dont_filter:
            self.dont_filter = True
        if errback is not None:
            self.errback = errback
        if flags:
            self.flags = list(flags)
        if cb_kwargs:
            self.cb_kwargs = dict(cb_kwargs)

    def _set_url(self, url: str) -> None:
        self.url = url

    def _set_body(self, body: bytes | str) -> None:
        if not isinstance(body, bytes | str):
            raise TypeError(f"a request's body must be bytes or a str, not {type(body).__name__}")
        self.body = body.encode(self.encoding) if isinstance(body, str) else body

    def _read[T](self, name: str, default: T) -> T:
        return default if self._source is None else self._source.read(name)

    def _detach(self) -> None:
        for name in self.attributes:
            getattr(self, name)
        self._source = None

    @cached_property
    def url(self) -> str:
        """Never changes: `replace` makes a request for another."""
        return self._read("url", "")

    @cached_property
    def method(self) -> str:
        """In upper case."""
        return self._read("method", "GET")

    @cached_property
    def headers(self) -> Headers:
        """Passwords and cookies that the plugin did not set are absent without the `credentials` grant."""
        return self._read("headers", Headers(None, self.encoding))

    @cached_property
    def body(self) -> bytes:
        """What is sent."""
        return self._read("body", b"")

    @cached_property
    def cookies(self) -> Cookies:
        """Values by name, or a list of dicts with `name`, `value`, `domain` and `path`."""
        return self._read("cookies", {})

    @cached_property
    def meta(self) -> dict[str, Any]:
        """Values that travel with the request."""
        return self._read("meta", {})

    @cached_property
    def cb_kwargs(self) -> dict[str, Any]:
        """Keyword arguments for the callback."""
        return self._read("cb_kwargs", {})

    @cached_property
    def callback(self) -> Callback | None:
        """Gets the response. None means `parse`."""
        return self._read("callback", None)

    @cached_property
    def errback(self) -> Callback | None:
        """Gets the failure."""
        return self._read("errback", None)

    @cached_property
    def priority(self) -> int:
        """Higher goes first."""
        return self._read("priority", 0)

    @cached_property
    def dont_filter(self) -> bool:
        """Whether it is fetched even if the same request came before."""
        return self._read("dont_filter", False)

    @cached_property
    def flags(self) -> list[str]:
        """Labels of the spider's own."""
        return self._read("flags", [])

    @cached_property
    def delay(self) -> float:
        """Seconds to wait in the frontier. A copy does not inherit it."""
        return self._read("delay", 0.0)

    def replace(self, *args: Any, cls: type[Self] | None = None, **changes: Any) -> Self:
        """The same request but for `changes`, which are arguments of the constructor."""
        changes |= zip(Request.attributes, args, strict=False)
        kept = {name: getattr(self, name) for name in self.attributes if name not in changes}
        request = (cls or type(self))(**kept, **changes)
        request._origin = self if self._source else self._origin
        return request

    def copy(self) -> Self:
        """The same request, to be sent again."""
        return self.replace()

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.attributes}

    def __repr__(self) -> str:
        return f"<{self.method} {self.url}>"
