"""Retries that a spider or a project's middleware asks for."""

from __future__ import annotations

import logging
from typing import Any, Self

from .. import exceptions
from ..http import Request
from ..utils.python import global_object_name
from ..utils.response import response_status_message


def get_retry_request(
    request: Request,
    *,
    spider: Any,
    reason: Any = "unspecified",
    max_retry_times: int | None = None,
    priority_adjust: int | None = None,
    logger: Any = None,
    stats_base_key: str = "retry",
    **_: Any,
) -> Request | None:
    """The request once more, or None if its retries are used up."""
    settings, stats = spider.crawler.settings, spider.crawler.stats
    limits = (max_retry_times, request.meta.get("max_retry_times"), settings.getint("RETRY_TIMES"))
    attempt = request.meta.get("retry_times", 0) + 1
    if attempt > next(limit for limit in limits if limit is not None):
        stats.inc_value(f"{stats_base_key}/max_reached")
        (logger or logging.getLogger(__name__)).error(
            "gave up on %s after %d tries: %s", request, attempt, reason
        )
        return None
    stats.inc_value(f"{stats_base_key}/count")
    name = global_object_name(type(reason)) if isinstance(reason, Exception) else reason
    stats.inc_value(f"{stats_base_key}/reason_count/{name}")
    step = settings.getint("RETRY_PRIORITY_ADJUST") if priority_adjust is None else priority_adjust
    meta = request.meta | {"retry_times": attempt, "skip_dupefilter_once": True}
    return request.replace(meta=meta, priority=request.priority + step)


class RetryMiddleware:
    """A base class for middlewares that retry by rules of their own."""

    crawler: Any
    EXCEPTIONS_TO_RETRY = exceptions_to_retry = (
        *(exceptions.CannotResolveHostError, exceptions.DecompressionError, exceptions.DownloadFailedError),
        *(
            exceptions.DownloadConnectionRefusedError,
            exceptions.DownloadTimeoutError,
            exceptions.ResponseDataLossError,
        ),
    )

    def __init__(self, settings: Any) -> None:
        if not settings.getbool("RETRY_ENABLED"):
            raise exceptions.NotConfigured
        self.max_retry_times = settings.getint("RETRY_TIMES")
        self.priority_adjust = settings.getint("RETRY_PRIORITY_ADJUST")
        self.retry_http_codes = set(map(int, settings.getlist("RETRY_HTTP_CODES")))

    @classmethod
    def from_crawler(cls, crawler: Any) -> Self:
        """With the crawl's settings."""
        middleware = cls(crawler.settings)
        middleware.crawler = crawler
        return middleware

    def process_response(self, request: Request, response: Any, spider: object = None) -> Any:
        """Retries the statuses in RETRY_HTTP_CODES."""
        if response.status in self.retry_http_codes and not request.meta.get("dont_retry"):
            return self._retry(request, response_status_message(response.status), spider) or response
        return response

    def process_exception(
        self, request: Request, exception: Exception, spider: object = None
    ) -> Request | None:
        """Retries network errors."""
        if isinstance(exception, self.exceptions_to_retry) and not request.meta.get("dont_retry"):
            return self._retry(request, exception, spider)
        return None

    def _retry(self, request: Request, reason: Any, spider: object = None) -> Request | None:
        return get_retry_request(
            request,
            spider=spider or self.crawler.spider,
            reason=reason,
            max_retry_times=request.meta.get("max_retry_times", self.max_retry_times),
            priority_adjust=request.meta.get("priority_adjust", self.priority_adjust),
        )
