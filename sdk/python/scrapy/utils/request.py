"""Fingerprints."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from w3lib.url import canonicalize_url

from .python import to_bytes


def fingerprint(
    request: Any, *, include_headers: Iterable[Any] | None = None, keep_fragments: bool = False
) -> bytes:
    """Scrapy's own fingerprint, which spiders use as an id. The host dedupes by another."""
    names = [to_bytes(name).lower() for name in include_headers or () if name in request.headers]
    parts = {
        "body": request.body.hex(),
        "headers": {name.hex(): [value.hex() for value in request.headers.getlist(name)] for name in names},
        "method": request.method,
        "url": canonicalize_url(request.url, keep_fragments=keep_fragments),
    }
    return hashlib.sha1(json.dumps(parts, sort_keys=True).encode()).digest()


class RequestFingerprinter:
    """What `crawler.request_fingerprinter` is."""

    fingerprint = staticmethod(fingerprint)


def referer_str(request: Any) -> str | None:
    """The Referer header as text."""
    referer = request.headers.get("Referer")
    return referer and referer.decode(errors="replace")  # type: ignore[no-any-return]
