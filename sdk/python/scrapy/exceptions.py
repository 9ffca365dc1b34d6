"""Scrapy's exceptions."""

from __future__ import annotations

from crawlbox.errors import CloseSpider as CloseSpider
from crawlbox.errors import DropItem as DropItem
from crawlbox.errors import IgnoreRequest as IgnoreRequest
from crawlbox.errors import NotSupported as NotSupported


class NotConfigured(Exception):
    """From a component's constructor: leave the component out."""


class DontCloseSpider(Exception):
    """From a handler of `spider_idle`: keep the crawl open."""


class UsageError(Exception):
    """The arguments are wrong."""


class CannotResolveHostError(Exception):
    """The host has no address."""


class DownloadConnectionRefusedError(Exception):
    """No connection could be made."""


class DownloadTimeoutError(Exception):
    """The download took too long."""


class DownloadCancelledError(Exception):
    """The body is too large."""


class DownloadFailedError(Exception):
    """The connection broke."""


class ResponseDataLossError(Exception):
    """The body was cut short."""


class DecompressionError(Exception):
    """The body cannot be decompressed."""


class UnsupportedURLSchemeError(Exception):
    """The URL is not http or https."""


class ScrapyDeprecationWarning(Warning):
    """Here for the warning filters that name it."""
