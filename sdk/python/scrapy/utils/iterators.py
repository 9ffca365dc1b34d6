"""The entries of XML and CSV feeds."""

from __future__ import annotations

import csv
import io
import logging
from collections.abc import Iterator
from typing import Any

from ..selector import Selector
from .python import to_unicode


def _text(source: Any) -> str:
    return to_unicode(
        source if isinstance(source, str | bytes) else getattr(source, "text", None) or source.body
    )


def xmliter_lxml(
    source: Any, nodename: str, namespace: str | None = None, prefix: str = "x"
) -> Iterator[Selector]:
    """Each element of that name, as the root of a document of its own."""
    document = (
        Selector(source, type="xml")
        if hasattr(source, "selector")
        else Selector(text=_text(source), type="xml")
    )
    if not namespace and ":" in nodename:
        namespace = document.xpath("namespace-uri(//*[name() = $name])", name=nodename).get()
        prefix, _, nodename = nodename.partition(":")
    for element in document.xpath(
        "//*[local-name() = $name and namespace-uri() = $uri]", name=nodename, uri=namespace or ""
    ):
        yield Selector(text=element.get(), type="xml", namespaces={prefix: namespace} if namespace else None)


xmliter = xmliter_lxml


def csviter(
    source: Any,
    delimiter: str | None = None,
    headers: list[str] | None = None,
    encoding: str | None = None,
    quotechar: str | None = None,
) -> Iterator[dict[str, str]]:
    """Each row by the names in `headers`, or else in the first row. A row of another length is left out."""
    rows = csv.reader(io.StringIO(_text(source)), delimiter=delimiter or ",", quotechar=quotechar or '"')
    names = headers or next(rows, [])
    for row in rows:
        if len(row) == len(names):
            yield dict(zip(names, row, strict=True))
        else:
            logging.getLogger(__name__).warning(
                "line %d has %d fields, not %d", rows.line_num, len(row), len(names)
            )
