"""Fills items from a response."""

from __future__ import annotations

from typing import Any

import itemloaders

from ..http import TextResponse
from ..item import Item
from ..selector import Selector


class ItemLoader(itemloaders.ItemLoader):  # type: ignore[misc]
    """The loader of the itemloaders library, which can also be given a response."""

    default_item_class: type = Item
    default_selector_class = Selector

    def __init__(
        self, item: Any = None, selector: Any = None, response: Any = None, parent: Any = None, **context: Any
    ) -> None:
        if selector is None and isinstance(response, TextResponse):
            selector = self.default_selector_class(response)
        super().__init__(item=item, selector=selector, parent=parent, response=response, **context)
