"""Modules that spiders import but that need no file: other names for ours, and names that fail when used."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from crawlbox.errors import NotSupported


class Missing:
    """Can be imported and extended, so that code which is never run does no harm."""

    problem = ""

    def __new__(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotSupported(cls.problem)

    @classmethod
    def from_crawler(cls, *args: Any, **kwargs: Any) -> NoReturn:
        """Fails like the constructor."""
        raise NotSupported(cls.problem)


def missing(name: str, advice: str) -> type[Missing]:
    """A class or a function that crawlbox lacks."""
    return type(name, (Missing,), {"problem": f"{name} is missing; {advice}"})


_ALIASES = {
    "scrapy.http.headers": "scrapy.http",
    "scrapy.http.response.html": "scrapy.http.response",
    "scrapy.http.response.json": "scrapy.http.response",
    "scrapy.http.response.text": "scrapy.http.response",
    "scrapy.http.response.xml": "scrapy.http.response",
    "scrapy.loader.processors": "itemloaders.processors",
    "scrapy.selector.unified": "scrapy.selector",
    "twisted.python.failure": "scrapy._crawlbox.failure",
}
_FEEDS = "give -O FILE, which writes JSON, JSON Lines, CSV or XML, and --skip the pipeline"
_MEDIA = "--skip the pipeline, and give --files DIR to download file_urls and image_urls"
_STOCK = "it is native here and cannot be extended; write a plain middleware class"
_ASYNC = "there is no event loop; yield a Request and go on in its callback"
_MISSING = {
    "scrapy.cmdline": ("execute", "crawlbox runs the spider; put this under `if __name__ == '__main__':`"),
    "scrapy.downloadermiddlewares.cookies": ("CookiesMiddleware", _STOCK),
    "scrapy.downloadermiddlewares.httpproxy": ("HttpProxyMiddleware", _STOCK),
    "scrapy.downloadermiddlewares.redirect": ("RedirectMiddleware MetaRefreshMiddleware", _STOCK),
    "scrapy.dupefilters": ("BaseDupeFilter RFPDupeFilter", _STOCK),
    "scrapy.exporters": (
        "BaseItemExporter CsvItemExporter JsonItemExporter JsonLinesItemExporter XmlItemExporter",
        _FEEDS,
    ),
    "scrapy.http.cookies": ("CookieJar", "read the Set-Cookie header, or use http.cookies"),
    "scrapy.mail": ("MailSender", "a plugin has no sockets; send mail after the crawl"),
    "scrapy.pipelines.files": ("FilesPipeline", _MEDIA),
    "scrapy.pipelines.images": ("ImagesPipeline", _MEDIA),
    "scrapy.shell": ("inspect_response", "use `crawlbox parse` or `crawlbox select` to look at a page"),
    "scrapy.utils.defer": ("deferred_from_coro deferred_to_future maybe_deferred_to_future", _ASYNC),
    "twisted.internet.defer": ("Deferred DeferredList inlineCallbacks", _ASYNC),
}
# Scrapy wraps Twisted's errors in its own, so no failure is one of these.
_EXCEPTIONS = {
    "scrapy.core.downloader.handlers.http11": "TunnelError",
    "twisted.internet.defer": "CancelledError TimeoutError",
    "twisted.internet.error": "ConnectError ConnectionDone ConnectionLost ConnectionRefusedError DNSLookupError"
    " NoRouteError TCPTimedOutError TimeoutError",
    "twisted.web._newclient": "ResponseFailed ResponseNeverReceived",
    "twisted.web.client": "ResponseFailed",
}


def _nothing(*args: Any, **kwargs: Any) -> None:
    """Logging is the host's."""


def _navigation(
    text: str | bytes, url: str, encoding: str | None, *, meta_refresh: bool = True, **_: Any
) -> Any:
    """What w3lib's `get_base_url` asks of the native module that it is built on."""
    from ..http import HtmlResponse

    if meta_refresh:
        raise NotSupported("get_meta_refresh is missing; crawlbox follows a refresh by itself")
    return SimpleNamespace(base_url=HtmlResponse(url, body=text, encoding=encoding).base_url)


_VALUES: dict[str, dict[str, Any]] = {
    "frostwork": {"navigation": _navigation},
    "scrapy.utils.log": {"configure_logging": _nothing},
}
_NAMES = {*_ALIASES, *_MISSING, *_EXCEPTIONS, *_VALUES}
_PACKAGES = {name.rsplit(".", depth)[0] for name in _NAMES for depth in range(1, name.count(".") + 1)}


class _Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _NAMES or name in _PACKAGES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name, members = module.__name__, vars(module)
        if name in _ALIASES:
            members |= {
                key: value for key, value in vars(import_module(_ALIASES[name])).items() if key[0] != "_"
            }
        names, advice = _MISSING.get(name, ("", ""))
        members |= {each: missing(each, advice) for each in names.split()}
        members |= {
            each: type(each, (Exception,), {"__module__": name}) for each in _EXCEPTIONS.get(name, "").split()
        }
        members |= _VALUES.get(name, {})


sys.meta_path.append(_Finder())
