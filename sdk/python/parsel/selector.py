"""What parsel's selectors have beyond the SDK's."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, Self

from wit_world.imports.crawlbox.plugin_v0_1.documents import Shape

import crawlbox

from .element import Element
from .utils import extract_regex

_XML_DECLARATION = re.compile(r"[\s\ufeff]*<\?xml\s")
_JSON_START = re.compile(r"\s*[{\[]")
_ABSENT: Any = object()


def _json_or_none(text: Any) -> Any:
    try:
        return json.loads(text)
    except TypeError, ValueError:
        return None


class SelectorList[S: Selector](crawlbox.SelectorList[S]):
    """What a query matched."""

    extract = crawlbox.SelectorList.getall
    extract_first = crawlbox.SelectorList.get

    def jmespath(self, query: str, **options: Any) -> Self:
        """What a JMESPath query gives from each match."""
        return type(self)(match for selector in self for match in selector.jmespath(query, **options))

    def drop(self) -> None:
        """Takes the matches out of their document."""
        for selector in self:
            selector.drop()


class Selector(crawlbox.Selector):
    """A node of an HTML or XML document, or a JSON value."""

    selectorlist_cls = SelectorList
    _html_shape = Shape.LXML
    _search = staticmethod(extract_regex)

    def __init__(
        self,
        text: str | None = None,
        type: str | None = None,
        body: bytes = b"",
        encoding: str = "utf-8",
        namespaces: Mapping[str, str] | None = None,
        root: Any = _ABSENT,
        base_url: str | None = None,
        _expr: str | None = None,
        huge_tree: bool = True,
    ) -> None:
        if type not in (None, "html", "xml", "json", "text"):
            raise ValueError(f"a selector's type is html, xml, json or text, not {type}")
        self._namespaces, self._query = namespaces, _expr
        if text is None and body:
            text = bytes(body).decode(encoding, "replace")
        if text is not None:
            self._parse(text, type)
        elif isinstance(root, Element):
            self.type, self._tree, self._node = (
                root._selector.type,
                root._selector._tree,
                root._selector._node,
            )
        elif root is not _ABSENT:
            self.type, self._value = type or "json", root
        else:
            raise ValueError("a Selector needs text, body or root")

    def _parse(self, text: str, kind: str | None) -> None:
        if kind == "text":
            self.type, self._value = kind, text
        elif kind == "json":
            self.type, self._value = kind, _json_or_none(text)
        elif kind is None and _JSON_START.match(text) and (data := _json_or_none(text)) is not None:
            self.type, self._value = "json", data
        else:
            crawlbox.Selector.__init__(
                self, text, kind or ("xml" if _XML_DECLARATION.match(text) else "html")
            )

    def _query_value(self, query: str, syntax: str) -> Any:
        if self.type == "json":
            raise ValueError(f"Cannot use {syntax} on a Selector of type 'json'")
        if self.type == "text":
            return getattr(self.__class__(text=self._value, type="html"), syntax)(query)
        return super()._query_value(query, syntax)

    @property
    def root(self) -> Any:
        """The element, or the value."""
        if not self._tree:
            return self._value
        return Element(self) if self._tree.is_element(self._node) else self.get()

    @property
    def namespaces(self) -> dict[str, str]:
        """The prefixes that were registered."""
        self._namespaces = dict(self._namespaces or {})
        return self._namespaces

    def get(self) -> Any:
        """The markup of an element, the value of a text or an attribute, or a JSON value."""
        if self._tree is None and (type(self._value) is str or self.type == "json"):
            return self._value
        return crawlbox.Selector.get(self)

    def extract(self) -> Any:
        """`get`."""
        return self.get()

    def jmespath(self, query: str, **options: Any) -> Any:
        """What a JMESPath query gives from this value, or from the JSON in this node's text."""
        import jmespath

        root = self.root
        data = (
            _json_or_none(root.text if isinstance(root, Element) else root)
            if self._tree or type(root) is str
            else root
        )
        found = jmespath.search(query, data, **options)
        values = found if isinstance(found, list) else [] if found is None else [found]
        return self.selectorlist_cls(
            self.__class__(root=value, type="text" if isinstance(value, str) else "json", _expr=query)
            for value in values
        )

    def drop(self) -> None:
        """Takes this element out of its document."""
        if self._tree is None:
            raise ValueError("only an element can be dropped; select `li`, not `li::text`")
        self._tree.drop(self._node)
