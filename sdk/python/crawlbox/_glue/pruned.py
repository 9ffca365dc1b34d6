"""A document from which elements were dropped."""

from __future__ import annotations

from typing import Any

from wit_world.imports.crawlbox.plugin_v0_1.documents import Document, Form, Syntax, Value, Value_Nodes


class Pruned:
    """Stands for a `Document`, with the node numbers of the whole one, so that earlier selectors stay valid.

    A node that was dropped is looked up in the whole document.
    """

    def __init__(self, whole: Document, dropped: list[int]) -> None:
        self._whole = whole
        self._rest, self._origins = whole.without(dropped)
        self._numbers = {old: new for new, old in enumerate(self._origins)}

    def _place(self, node: int) -> tuple[Document, int]:
        return (self._rest, self._numbers[node]) if node in self._numbers else (self._whole, node)

    def _old(self, document: Document, nodes: list[int]) -> list[int]:
        return [self._origins[node] for node in nodes] if document is self._rest else nodes

    def select(self, contexts: list[int], syntax: Syntax, query: str) -> list[int]:
        """As in `Document`, like the rest."""
        places = map(self._place, contexts)
        return [old for held, node in places for old in self._old(held, held.select([node], syntax, query))]

    def extract(
        self, contexts: list[int], syntax: Syntax, query: str, form: Form, limit: int | None
    ) -> list[str]:
        places = map(self._place, contexts)
        return [text for held, node in places for text in held.extract([node], syntax, query, form, limit)][
            :limit
        ]

    def evaluate(self, context: int, *query: Any) -> Value:
        held, node = self._place(context)
        value = held.evaluate(node, *query)
        return Value_Nodes(self._old(held, value.value)) if isinstance(value, Value_Nodes) else value

    def strings(self, nodes: list[int], form: Form) -> list[str]:
        return [held.strings([node], form)[0] for held, node in map(self._place, nodes)]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)
