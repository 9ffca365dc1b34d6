"""A document in the host, and what is known of the queries that were put to it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, cast

from componentize_py_types import Err
from wit_world.imports.crawlbox.plugin_v0_1 import documents, http
from wit_world.imports.crawlbox.plugin_v0_1.documents import Document, Form, Shape, Syntax

from . import call
from .pruned import Pruned

_MAX_KNOWN = 4096
_CSS_STRINGS = re.compile(r"[^,]*::(text|attr\([^,)]*\))\s*")
_XPATH_STRINGS = re.compile(r"([^|]*/)?(text\(\)|@[\w:*-]+)\s*")
_PREFIX = re.compile(r"[\w-]:[\w*]")


class Query:
    """A valid query that gives nodes."""

    __slots__ = ("gives_strings", "has_prefix", "syntax", "text")

    def __init__(self, syntax: Syntax, text: str) -> None:
        is_css = syntax is Syntax.CSS
        self.syntax = syntax
        self.text = text
        self.gives_strings = bool((_CSS_STRINGS if is_css else _XPATH_STRINGS).fullmatch(text))
        self.has_prefix = not is_css and bool(_PREFIX.search(text))
        known = CSS if is_css else XPATH
        if len(known) >= _MAX_KNOWN:
            known.clear()
        known[text] = self

    @classmethod
    def css(cls, text: str) -> Query:
        """Checks a CSS selector that has not been used yet."""
        try:
            documents.check_query(Syntax.CSS, _checked(text))
        except Err as error:
            raise ValueError(error.value) from None
        return cls(Syntax.CSS, text)


CSS: dict[str, Query] = {}
XPATH: dict[str, Query] = {}


def _checked(query: object) -> str:
    if not isinstance(query, str):
        raise TypeError(f"a query must be a str, not {type(query).__name__}")
    query.encode()
    return query


def _variable(value: object) -> documents.Value:
    if isinstance(value, bool):
        return documents.Value_Boolean(value)
    if isinstance(value, int | float):
        return documents.Value_Number(float(value))
    if isinstance(value, str):
        return documents.Value_Text(value)
    raise ValueError(f"an XPath variable must be a str, a number or a bool, not {type(value).__name__}")


class Tree:
    """One that is kept past its hook holds the markup, and parses it again when it is next used."""

    _document: Document | None = None
    _whole: Document | None = None
    _has_namespaces = True
    _dropped: list[int] | None = None

    def __init__(self, shape: Shape, source: http.Response | str) -> None:
        self._shape = shape
        self._source = source
        if type(source) is not str:
            call.lend(self)

    def _detach(self) -> None:
        self._document = self._whole = None
        if not isinstance(self._source, str):
            self._source = self._source.text()

    def document(self) -> Document:
        """The handle, for this call."""
        if self._document is None:
            self._whole = whole = self._whole or self._parse()
            self._document = cast("Document", Pruned(whole, self._dropped)) if self._dropped else whole
        return self._document

    def _parse(self) -> Document:
        if isinstance(self._source, str):
            document = Document.parse(self._source.encode(errors="replace").decode(), self._shape)
            call.lend(self)
        else:
            document = self._source.document(self._shape)
        return document if self._has_namespaces else document.without_namespaces()

    def drop(self, node: int) -> None:
        """Takes an element out, before the next query."""
        self._dropped = self._dropped or []
        self._dropped.append(node)
        self._document = None

    def remove_namespaces(self) -> None:
        """Nodes keep their numbers."""
        self._has_namespaces = False
        self._document = self._whole = None

    def select(self, contexts: list[int], query: Query) -> list[int]:
        """The nodes that a query gives."""
        try:
            return (self._document or self.document()).select(contexts, query.syntax, query.text)
        except Err as error:
            raise ValueError(error.value) from None

    def extract(self, contexts: list[int], query: Query, form: Form, limit: int | None) -> list[str]:
        """Those nodes as strings."""
        try:
            return (self._document or self.document()).extract(
                contexts, query.syntax, query.text, form, limit
            )
        except Err as error:
            raise ValueError(error.value) from None

    def nodes(self, xpath: str, context: int = 0) -> list[int]:
        """The nodes that an XPath gives from one node."""
        return self.document().select([context], Syntax.XPATH, xpath)

    def each(self, contexts: list[int], xpath: str) -> list[str]:
        """What an XPath gives from each node in turn, as strings."""
        return self.document().extract(contexts, Syntax.XPATH, xpath, Form.MARKUP, None)

    def string(self, node: int, form: Form) -> str:
        """One node as a string."""
        return self.document().strings([node], form)[0]

    def is_element(self, node: int) -> bool:
        """Whether a node is neither text nor an attribute nor a comment."""
        return bool((self._whole or self.document()).select([node], Syntax.XPATH, "self::*"))

    def evaluate(
        self, node: int, xpath: str, variables: Mapping[str, object], namespaces: Mapping[str, str]
    ) -> tuple[int, ...] | list[Any]:
        """A tuple of nodes, or a list of values."""
        bound = [(name, _variable(value)) for name, value in variables.items()]
        prefixes = [(_checked(prefix), _checked(uri)) for prefix, uri in namespaces.items()]
        try:
            result = self.document().evaluate(node, _checked(xpath), bound, prefixes)
        except Err as error:
            raise ValueError(f"XPath error: {error.value}") from None
        if not isinstance(result, documents.Value_Nodes):
            return [result.value]
        # Without variables the type of an XPath's result never changes.
        query = None if variables else XPATH.get(xpath) or Query(Syntax.XPATH, xpath)
        if query and query.gives_strings:
            return self.document().strings(result.value, Form.MARKUP)
        return tuple(result.value)
