"""Spiders for XML and CSV feeds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from crawlbox._glue.outputs import each

from ..exceptions import NotSupported
from ..selector import Selector
from ..utils.iterators import csviter, xmliter_lxml
from .base import Spider


class _FeedSpider(Spider):
    def adapt_response(self, response: Any) -> Any:
        """Sees the response before it is read."""
        return response

    def process_results(self, response: Any, results: Any) -> Any:
        """Sees what was made of each entry."""
        return results


class XMLFeedSpider(_FeedSpider):
    """Calls `parse_node` for each element named `itertag`."""

    iterator = "iternodes"
    itertag = "item"
    namespaces: Sequence[tuple[str, str]] = ()

    def parse_node(self, response: Any, selector: Selector) -> Any:
        """The callback of each element."""
        if not hasattr(self, "parse_item"):
            raise NotImplementedError(f"{type(self).__name__} has no parse_node method")
        return self.parse_item(response, selector)

    def parse_nodes(self, response: Any, nodes: Iterable[Selector]) -> Iterator[Any]:
        """What `parse_node` gives for each element."""
        for node in nodes:
            yield from self.process_results(response, each(self.parse_node(response, node)))

    def _register_namespaces(self, selector: Selector) -> Selector:
        for prefix, uri in self.namespaces:
            selector.register_namespace(prefix, uri)
        return selector

    def _parse(self, response: Any, **arguments: Any) -> Any:
        response = self.adapt_response(response)
        if self.iterator == "iternodes":
            return self.parse_nodes(
                response, map(self._register_namespaces, xmliter_lxml(response, self.itertag))
            )
        if self.iterator not in ("xml", "html"):
            raise NotSupported(f"iterator must be iternodes, xml or html, not {self.iterator}")
        document = self._register_namespaces(Selector(response, type=self.iterator))
        return self.parse_nodes(response, document.xpath(f"//{self.itertag}"))


class CSVFeedSpider(_FeedSpider):
    """Calls `parse_row` for each row, as a dict."""

    delimiter: str | None = None
    quotechar: str | None = None
    headers: list[str] | None = None

    def parse_row(self, response: Any, row: dict[str, str]) -> Any:
        """The callback of each row."""
        raise NotImplementedError(f"{type(self).__name__} has no parse_row method")

    def parse_rows(self, response: Any) -> Iterator[Any]:
        """What `parse_row` gives for each row."""
        for row in csviter(response, self.delimiter, self.headers, quotechar=self.quotechar):
            yield from self.process_results(response, each(self.parse_row(response, row)))

    def _parse(self, response: Any, **arguments: Any) -> Any:
        return self.parse_rows(self.adapt_response(response))
