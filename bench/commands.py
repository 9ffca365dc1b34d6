"""The commands that do not crawl, and selectors on a page of a usual size and on larger ones."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import CRAWLBOX, measure, require, side_by_side, table

ROWS = (100, 10_000, 100_000)
QUERIES = [
    "td.price::text",
    "tr:has(.sale) > td:nth-child(2)",
    "//tr[td[@class='price'] > 50]/td[1]/a/@href",
    "//td[re:test(., '^7')]/following-sibling::td[1]",
]


def page(rows: int) -> str:
    def row(number: int) -> str:
        sale = " class=sale" if number % 3 == 0 else ""
        return f"<tr><td><a href=/p/{number}{sale}>Product {number}</a><td class=price>{number % 100}<td>in stock</tr>\n"

    return f"<!doctype html><title>Table</title><h1>Table</h1><table>{''.join(map(row, range(rows)))}</table>"


def timed(label: str, commands: list[list[str | Path]]) -> list[str]:
    runs = side_by_side(
        {str(n): partial(measure, [CRAWLBOX, *command]) for n, command in enumerate(commands)}
    )
    require(all(run.stdout for run in runs.values()), f"{label} prints something")
    return [f"`{label}`", *(f"{run.cpu * 1000:.0f}" for run in runs.values())]


def rows(pages: list[Path]) -> Iterator[list[str]]:
    for query in QUERIES:
        yield timed(f"select {query}", [["select", path, query] for path in pages])
    yield timed("parse shop", [["parse", "shop", path, "--callback", "product"] for path in pages])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pages = [Path(folder, f"{count}.html") for count in ROWS]
        for path, count in zip(pages, ROWS, strict=True):
            path.write_text(page(count))
        table(
            "Commands on a saved table, in ms of CPU",
            ["Command", *(f"{count:,} rows" for count in ROWS)],
            rows(pages),
        )
    table(
        "Other commands",
        ["Command", "CPU ms"],
        (timed(c, [[c]]) for c in ["--help", "plugins", "demo"]),
    )
