"""What the default chain adds to a page, and what one hook of a plugin costs."""

import shutil
import tempfile
from functools import partial

import shop
import sites
from harness import FIGURES, PROJECT, REPEATS, crawl, figures, require, side_by_side, table

PRODUCTS = 20_000
STOCK = [
    "robotstxt",
    "httpauth",
    "downloadtimeout",
    "defaultheaders",
    "useragent",
    "retry",
    "metarefresh",
    "httpcompression",
    "redirect",
    "cookies",
    "httpproxy",
    "stats",
    "httperror",
    "offsite",
    "referer",
    "urllength",
    "depth",
]
PASSING = PROJECT / "target/wasm32-unknown-unknown/plugin/passing.wasm"
# Enough copies to stand out from the noise. Each is called for the request and for the response.
COPIES = 16


def main() -> None:
    pages = shop.page_count(PRODUCTS)
    without = [word for name in STOCK for word in ("-s", f"plugins.{name}.enabled=false")]
    with sites.serve(sites.shop_folder(PRODUCTS)) as site, tempfile.TemporaryDirectory() as plugins:
        for copy in range(COPIES):
            shutil.copy(PASSING, f"{plugins}/passing-{copy}.wasm")
        flags = {
            "No middleware": without,
            "Default chain": [],
            f"And {COPIES} that pass": ["--plugins", plugins],
        }
        runs = side_by_side(
            {name: partial(crawl, site.start, *more) for name, more in flags.items()}, 3 * REPEATS
        )
        # Loading the plugins is no cost of a page.
        stop = ["-s", "budget.pages=1"]
        starts = side_by_side(
            {name: partial(crawl, site.start, *more, *stop) for name, more in flags.items()}
        )
    for name, run in runs.items():
        require(len(run.items()) == pages, f"{name}: every page is an item")
    table(
        "The middleware chain, on the shop",
        ["Chain", *FIGURES],
        ([n, *figures(r, pages)] for n, r in runs.items()),
    )
    bare, default, passing = ((runs[name].cpu - starts[name].cpu) / pages * 1e6 for name in flags)
    costs = [
        ["The default chain, per page", f"{default - bare:.1f}"],
        ["A hook that passes", f"{(passing - default) / (2 * COPIES):.2f}"],
    ]
    table("What middlewares add", ["What", "CPU µs"], costs)
