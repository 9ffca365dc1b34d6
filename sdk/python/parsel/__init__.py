"""parsel's interface, on trees that crawlbox builds in lxml's shape."""

from .selector import Selector, SelectorList

__all__ = ["Selector", "SelectorList"]
__version__ = "1.12.1"
