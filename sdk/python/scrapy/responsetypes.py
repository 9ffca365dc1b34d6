"""Which class of response a body gets."""

from __future__ import annotations

import mimetypes
from collections.abc import Callable
from functools import lru_cache

from .http import HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse

_BY_MEDIA_TYPE: dict[str, type[Response]] = {
    media_type: cls
    for cls, media_types in (
        (HtmlResponse, "text/html application/xhtml+xml application/vnd.wap.xhtml+xml"),
        (
            XmlResponse,
            "text/xml application/xml application/atom+xml application/rdf+xml application/rss+xml",
        ),
        (JsonResponse, "application/json application/x-json application/json-amazonui-streaming"),
        (TextResponse, "application/javascript application/x-javascript"),
    )
    for media_type in media_types.split()
}
_CONTROLS = bytes(set(range(32)) - set(b"\0\t\n\r"))
_MEDIA_TYPES = mimetypes.MimeTypes()


@lru_cache(maxsize=256)
def from_content_type(content_type: bytes | None) -> type[Response]:
    """The class that a header alone gives."""
    media_type = (content_type or b"").decode("latin-1").partition(";")[0].strip().lower()
    return _BY_MEDIA_TYPE.get(media_type, TextResponse if media_type.startswith("text/") else Response)


def _from_name(name: str) -> type[Response]:
    media_type, compression = _MEDIA_TYPES.guess_type(name)
    return from_content_type(media_type.encode()) if media_type and not compression else Response


def from_clues(disposition: bytes | None, url: str, body: Callable[[], bytes]) -> type[Response]:
    """The class for a response whose Content-Type names no text."""
    file_name = (
        (disposition or b"")
        .decode("latin-1")
        .partition(";")[2]
        .partition(";")[0]
        .partition("=")[2]
        .strip("\"'")
    )
    for name in (file_name, url):
        if (cls := _from_name(name)) is not Response:
            return cls
    start = body()[:5000].lower()
    if len(start.translate(None, _CONTROLS)) < len(start):
        return Response
    if b"<html>" not in start and b"<?xml" in start:
        return XmlResponse
    return HtmlResponse if b"<html>" in start or b"<!doctype html>" in start else TextResponse
