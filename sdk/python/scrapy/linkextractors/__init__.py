"""Finds the links of a page."""

from .lxmlhtml import IGNORED_EXTENSIONS
from .lxmlhtml import LxmlLinkExtractor as LinkExtractor

__all__ = ["IGNORED_EXTENSIONS", "LinkExtractor"]
