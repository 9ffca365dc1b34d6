"""Responses that a middleware made or changed, on their way to the host."""

from __future__ import annotations

from wit_world.imports.crawlbox.plugin_v0_1 import http

from ..response import BaseResponse, Response


def to_host(response: BaseResponse, default_type: bytes) -> http.Response:
    """A new response in the host. Text goes as UTF-8 if its codec is not the one that its header names."""
    headers = response.headers.copy()
    if isinstance(response, Response):
        headers.setdefault("Content-Type", default_type)
    pairs = [http.Header(name.decode(), value) for name, values in headers.items() for value in values]
    handle = http.Response.create(_status(response), pairs, response.body)
    if isinstance(response, Response) and "encoding" in vars(response) and handle.text() != response.text:
        media_type = (headers.get("Content-Type") or default_type).partition(b";")[0]
        handle.set_header("content-type", media_type + b"; charset=utf-8")
        handle.set_body(response.text.encode(errors="replace"))
    return handle


def write_back(response: BaseResponse) -> None:
    """Tells the host what a middleware changed in the response that it got."""
    handle, known = response._live(), vars(response)
    if "status" in known and response.status != handle.status():
        handle.set_status(_status(response))
    if response._header_reading:
        response._header_reading.write(handle, response.headers)
    if "body" in known and response.body is not response._body_read:
        handle.set_body(bytes(response.body))


def _status(response: BaseResponse) -> int:
    if not 100 <= response.status <= 999:
        raise ValueError(f"{response.status} is no HTTP status")
    return int(response.status)
