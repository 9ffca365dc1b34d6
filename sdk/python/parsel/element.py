"""The part of lxml's elements that spiders read through `Selector.root`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from crawlbox._glue.tree import XPATH
from crawlbox.errors import NotSupported


class Element:
    """A read-only element."""

    def __init__(self, selector: Any) -> None:
        self._selector = selector

    def xpath(self, query: str, **variables: Any) -> Any:
        """Elements and strings, or the value of an expression."""
        values = [selector.root for selector in self._selector.xpath(query, **variables)]
        return values if variables or query in XPATH else values[0]

    def _string(self, xpath: str) -> str:
        return str(self._selector.xpath(f"string({xpath})").get())

    @property
    def tag(self) -> str:
        """The name, after its namespace in braces if it has one."""
        namespace = self._string("namespace-uri()")
        return f"{{{namespace}}}{self._string('local-name()')}" if namespace else self._string("name()")

    @property
    def attrib(self) -> dict[str, str]:
        """The attributes."""
        return dict(self._selector.attrib)

    def get(self, name: str, default: Any = None) -> Any:
        """One attribute."""
        return self.attrib.get(name, default)

    @property
    def text(self) -> str | None:
        """The text before the first child."""
        return self._string("node()[1][self::text()]") or None

    @property
    def tail(self) -> str | None:
        """The text between this element and its next sibling."""
        return self._string("following-sibling::node()[1][self::text()]") or None

    def text_content(self) -> str:
        """All the text inside."""
        return self._string(".")

    def itertext(self) -> Iterator[str]:
        """Each piece of text inside."""
        yield from self._selector.xpath(".//text()").getall()

    def _elements(self, xpath: str) -> Iterator[Element]:
        return map(Element, self._selector.xpath(xpath))

    def getparent(self) -> Element | None:
        """The element above."""
        return next(self._elements("parent::*"), None)

    def __iter__(self) -> Iterator[Element]:
        return self._elements("*")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Element) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, int]:
        return self._selector._tree, self._selector._node

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise NotSupported(f"an element is not lxml's and has no {name}; use the selector's css or xpath")
