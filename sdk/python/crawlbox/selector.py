"""CSS and XPath on a tree that stays in the host."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self, SupportsIndex

from wit_world.imports.crawlbox.plugin_v0_1.documents import Form, Shape

from ._glue.tree import CSS, XPATH, Query, Tree

type Pattern = str | re.Pattern[str]

_MARKUP = Form.MARKUP


class SelectorList[S: Selector](list[S]):
    """What a query matched.

    The query runs when its answer is needed, so that `get` and `getall` take one call to the host.
    """

    # The selector that was asked, the nodes to start from, and the query, until the list is filled.
    _pending: tuple[Any, list[int], Query] | None = None

    def _fill(self) -> None:
        if self._pending:
            parent, contexts, query = self._pending
            list.extend(self, parent._matches(contexts, query))
            self._pending = None

    def _strings(self, form: Form, limit: int | None) -> list[str]:
        assert self._pending
        parent, contexts, query = self._pending
        strings: list[str] = parent._tree.extract(contexts, query, form, limit)
        return strings

    def get(self, default: Any = None) -> Any:
        """The first match: the markup of an element, or the value of a text or an attribute."""
        if self._pending:
            found = self._strings(_MARKUP, 1)
            return found[0] if found else default
        return self[0].get() if self else default

    def getall(self) -> list[str]:
        """`get` of each match."""
        return self._strings(_MARKUP, None) if self._pending else [selector.get() for selector in self]

    def text(self, default: str | None = None) -> str | None:
        """All the text in the first match, with white space collapsed."""
        if self._pending:
            found = self._strings(Form.COLLAPSED, 1)
            return found[0] if found else default
        return self[0].text() if self else default

    def texts(self) -> list[str]:
        """`text` of each match."""
        return (
            self._strings(Form.COLLAPSED, None) if self._pending else [selector.text() for selector in self]
        )

    def css(self, query: str) -> Self:
        """What a CSS selector matches at or below each match."""
        if self._pending and (nested := self._nested(CSS.get(query))) is not None:
            return nested
        return type(self)(match for selector in self for match in selector.css(query))

    def xpath(self, xpath: str, namespaces: Mapping[str, str] | None = None, **variables: Any) -> Self:
        """What an XPath gives from each match."""
        if (
            self._pending
            and not namespaces
            and not variables
            and (nested := self._nested(XPATH.get(xpath))) is not None
        ):
            return nested
        return type(self)(
            match for selector in self for match in selector.xpath(xpath, namespaces, **variables)
        )

    def _nested(self, query: Query | None) -> Self | None:
        assert self._pending
        parent, contexts, outer = self._pending
        if query is None or outer.gives_strings or (query.has_prefix and parent._namespaces):
            return None
        nested = type(self)()
        nested._pending = (parent, parent._tree.select(contexts, outer), query)
        return nested

    def re(self, regex: Pattern, replace_entities: bool = True) -> list[str]:
        """The matches, or groups, of a regular expression in each of `getall`."""
        if self._pending:
            search = self._pending[0]._search
            return [found for text in self.getall() for found in search(regex, text, replace_entities)]
        return [found for selector in self for found in selector.re(regex, replace_entities)]

    def re_first(self, regex: Pattern, default: Any = None, replace_entities: bool = True) -> Any:
        """The first of `re`."""
        return next(iter(self.re(regex, replace_entities)), default)

    @property
    def attrib(self) -> dict[str, str]:
        """The attributes of the first match."""
        return self[0].attrib if self else {}

    def __iter__(self) -> Iterator[S]:
        self._fill()
        return list.__iter__(self)

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        self._fill()
        found = list.__getitem__(self, index)
        return type(self)(found) if isinstance(found, list) else found

    def __radd__(self, other: Any) -> Any:
        # A plain list is about to read this one's memory.
        self._fill()
        return NotImplemented

    def __getstate__(self) -> object:
        raise TypeError("selectors cannot be pickled")

    def __copy__(self) -> Self:
        return type(self)(self)


def _filling(name: str) -> Callable[..., Any]:
    method = getattr(list, name)

    def fill_first(*arguments: Any, **options: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, SelectorList):
                argument._fill()
        return method(*arguments, **options)

    return fill_first


for _name in (
    *(
        "__len__",
        "__contains__",
        "__reversed__",
        "__repr__",
        "__eq__",
        "__ne__",
        "__add__",
        "__iadd__",
        "__mul__",
    ),
    *(
        "__rmul__",
        "__imul__",
        "__setitem__",
        "__delitem__",
        "append",
        "clear",
        "copy",
        "count",
        "extend",
        "index",
    ),
    *("insert", "pop", "remove", "reverse", "sort"),
):
    setattr(SelectorList, _name, _filling(_name))


class Selector:
    """A node of a document, or a value that a query gave."""

    selectorlist_cls: ClassVar[type[SelectorList[Any]]] = SelectorList
    _html_shape: ClassVar[Shape] = Shape.BROWSER
    # None for a value.
    _tree: Tree | None = None
    _node = 0
    _value: Any = None
    _namespaces: Mapping[str, str] | None = None
    _query: str | None = None

    def __init__(self, text: str, type: str = "html") -> None:
        """Parses markup, as `html` or `xml`."""
        if not isinstance(text, str):
            raise TypeError(f"a selector's text must be a str, not {text.__class__.__name__}")
        self.type = type
        self._tree = Tree(Shape.XML if type == "xml" else self._html_shape, text)

    @classmethod
    def _of(cls, tree: Tree, type: str) -> Self:
        selector = cls.__new__(cls)
        selector.type = type
        selector._tree = tree
        return selector

    def _children(self, query: str, field: str, values: list[Any]) -> list[Self]:
        cls = self.__class__
        shared: dict[str, Any] = {"type": self.type, "_namespaces": self._namespaces, "_query": query}
        if field == "_node":
            shared["_tree"] = self._tree
        children = []
        for value in values:
            child = cls.__new__(cls)
            child.__dict__ = {**shared, field: value}
            children.append(child)
        return children

    def _matches(self, contexts: list[int], query: Query) -> list[Self]:
        assert self._tree
        if query.gives_strings:
            return self._children(query.text, "_value", self._tree.extract(contexts, query, _MARKUP, None))
        return self._children(query.text, "_node", self._tree.select(contexts, query))

    def css(self, query: str) -> SelectorList[Self]:
        """What a CSS selector matches at or below this node. It may end in `::text` or `::attr(name)`."""
        found = self.selectorlist_cls()
        if self._tree is None:
            return self._query_value(query, "css")
        found._pending = (self, [self._node], CSS.get(query) or Query.css(query))
        return found

    def xpath(
        self, query: str, namespaces: Mapping[str, str] | None = None, **variables: Any
    ) -> SelectorList[Self]:
        """What an XPath 1.0 expression gives from this node. Keyword arguments are its `$variables`."""
        if self._tree is None:
            return self._query_value(query, "xpath")
        known = XPATH.get(query)
        if known and not variables and not (known.has_prefix and (namespaces or self._namespaces)):
            found = self.selectorlist_cls()
            found._pending = (self, [self._node], known)
            return found
        value = self._tree.evaluate(
            self._node, query, variables, {**(self._namespaces or {}), **(namespaces or {})}
        )
        if isinstance(value, tuple):
            return self.selectorlist_cls(self._children(query, "_node", list(value)))
        return self.selectorlist_cls(self._children(query, "_value", value))

    def _query_value(self, query: str, syntax: str) -> SelectorList[Self]:
        return self.selectorlist_cls([self] if query.strip() == "." and isinstance(self._value, str) else [])

    def get(self) -> Any:
        """The markup of an element, or the value of a text or an attribute."""
        if self._tree:
            return self._tree.string(self._node, _MARKUP)
        value = self._value
        return str(int(value) if isinstance(value, bool) else value)

    def getall(self) -> list[str]:
        """`get`, in a list."""
        return [self.get()]

    def text(self) -> str:
        """All the text in this node, with white space collapsed."""
        return self._tree.string(self._node, Form.COLLAPSED) if self._tree else " ".join(self.get().split())

    @staticmethod
    def _search(regex: Pattern, text: str, replace_entities: bool) -> list[str]:
        found = re.findall(regex, text)
        return [group for groups in found for group in groups] if found and type(found[0]) is tuple else found

    def re(self, regex: Pattern, replace_entities: bool = True) -> list[str]:
        """The matches, or groups, of a regular expression in `get`."""
        return self._search(regex, self.get(), replace_entities)

    def re_first(self, regex: Pattern, default: Any = None, replace_entities: bool = True) -> Any:
        """The first of `re`."""
        return next(iter(self.re(regex, replace_entities)), default)

    @property
    def attrib(self) -> dict[str, str]:
        """The attributes of an element."""
        return dict(self._tree.document().attributes(self._node)) if self._tree else {}

    def register_namespace(self, prefix: str, uri: str) -> None:
        """Lets XPath use a prefix, here and in what is selected from here."""
        self._namespaces = {**(self._namespaces or {}), prefix: uri}

    def remove_namespaces(self) -> None:
        """Lets queries name the elements of an XML document without prefixes."""
        if self._tree:
            self._tree.remove_namespaces()

    def _href(self) -> str:
        if not self._tree:
            if not isinstance(self._value, str):
                raise ValueError(f"{self!r} is no link")
            return self._value
        document = self._tree.document()
        href = document.attribute(self._node, "href")
        if href is not None and document.name(self._node) in ("a", "link"):
            return href
        if self._tree.is_element(self._node):
            raise ValueError(f"only an <a> or a <link> with an href can be followed, not {self!r}")
        return str(self.get())

    def __bool__(self) -> bool:
        return (self._tree is not None and self._tree.is_element(self._node)) or bool(self.get())

    def __str__(self) -> str:
        return str(self.get())

    def __repr__(self) -> str:
        data = str(self)
        return f"<{type(self).__name__} query={self._query!r} data={data if len(data) <= 40 else data[:37] + '...'!r}>"

    def __getstate__(self) -> object:
        raise TypeError("selectors cannot be pickled")
