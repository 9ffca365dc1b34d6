"""gzip."""

from __future__ import annotations

import zlib
from typing import Any

_GZIP = 16 + zlib.MAX_WBITS
# The most that the sitemap protocol allows, and then some.
_MAX_SIZE = 64 << 20


def gunzip(data: bytes, *, max_size: int = 0) -> bytes:
    """The data of a gzip file, as far as it goes."""
    limit, plain = max_size or _MAX_SIZE, b""
    while data.startswith(b"\x1f\x8b") or not plain:
        member = zlib.decompressobj(_GZIP)
        plain += member.decompress(data, limit + 1 - len(plain))
        if len(plain) > limit:
            raise ValueError(f"the gzip data is larger than {limit} bytes")
        if not (data := member.unused_data):
            break
    return plain


def gzip_magic_number(response: Any) -> bool:
    """Whether the body is a gzip file."""
    return bool(response.body.startswith(b"\x1f\x8b\x08"))
