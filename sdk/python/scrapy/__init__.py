"""Scrapy's interface for spiders, written on the crawlbox SDK. docs/scrapy.md says what it covers."""

# First, because w3lib imports a module that has a stand-in there.
from ._crawlbox import stand_ins as _stand_ins  # noqa: F401  # isort: skip

from .item import Field, Item  # isort: skip
from . import exceptions, signals
from .http import FormRequest, Request
from .selector import Selector
from .spiders import Spider

__all__ = ["Field", "FormRequest", "Item", "Request", "Selector", "Spider", "exceptions", "signals"]
__version__ = "2.20.0"
version_info = (2, 20, 0)
