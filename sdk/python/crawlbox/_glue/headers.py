"""Headers to and from the host."""

from __future__ import annotations

from wit_world.imports.crawlbox.plugin_v0_1 import http

from ..headers import Headers


class HeaderReading:
    """The headers as they were read, so that only changes are written back."""

    def __init__(self, handle: http.Request | http.Response | None) -> None:
        self._read: dict[bytes, list[bytes]] = {}
        for header in handle.headers() if handle else ():
            self._read.setdefault(header.name.encode().title(), []).append(header.value)

    def headers(self) -> Headers:
        """A copy for the plugin to change."""
        headers = Headers()
        dict.update(headers, {name: values[:] for name, values in self._read.items()})
        return headers

    def write(self, handle: http.Request | http.Response, headers: Headers) -> None:
        """Makes the headers behind `handle` what `headers` now are."""
        if not isinstance(headers, Headers):
            headers = Headers(headers)
        for name in self._read:
            if not dict.get(headers, name):
                handle.remove_header(name.decode())
        for name, values in headers.items():
            if values and values != self._read.get(name):
                handle.set_header(name.decode(), values[0])
                for value in values[1:]:
                    handle.add_header(name.decode(), value)


NO_HEADERS = HeaderReading(None)
