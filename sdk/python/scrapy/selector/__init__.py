"""Selectors that can be made from a response."""

from __future__ import annotations

import weakref
from typing import Any

import parsel
from parsel import SelectorList as SelectorList
from wit_world.imports.crawlbox.plugin_v0_1.documents import Shape


class Selector(parsel.Selector):
    """parsel's selector, of a response or of text."""

    _response: Any = None

    def __init__(
        self, response: Any = None, text: str | None = None, type: str | None = None, **options: Any
    ) -> None:
        if response is None:
            super().__init__(text, type or (None if "root" in options else "html"), **options)
            return
        if text is not None:
            raise ValueError("a Selector takes a response or text, not both")
        if not hasattr(response, "_selector_type"):
            raise AttributeError(f"{response!r:.60} is no text response; for markup write Selector(text=...)")
        self._response = weakref.ref(response)
        type = type or response._selector_type
        if type == "html" or type == "xml":
            self.type = type
            self._tree = response._tree(Shape.LXML if type == "html" else Shape.XML)
            self._namespaces = options.get("namespaces")
        else:
            super().__init__(response.text, type, **options)

    @property
    def response(self) -> Any:
        """The response that it was made from."""
        return self._response and self._response()
