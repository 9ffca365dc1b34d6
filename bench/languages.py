"""The example shop spider in each language, beside Scrapy doing the same job.

Run as a script it only builds the spiders, which needs the network that the benchmark itself must not have.
"""

import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from harness import (
    CRAWLBOX,
    FIGURES,
    PROJECT,
    WORK,
    Measured,
    crawl,
    figures,
    measure,
    require,
    side_by_side,
    table,
)
from rivals import SCRAPY
from shop import page_count
from sites import serve, shop_folder

PRODUCTS = 20_000
BUILT = {"C": "c", "Go": "go", "Python": "python", "JavaScript": "js"}
SPIDERS = {"Rust": PROJECT / "plugins/dist/shop.wasm"} | {
    name: WORK / f"languages/shop-{language}.wasm" for name, language in BUILT.items()
}


def build() -> None:
    """Builds copies, so that each gets the SDK of the binary that is measured."""
    env = {**os.environ, "PATH": os.environ["CRAWLBOX_TEST_COMPILERS"] + os.pathsep + os.environ["PATH"]}
    for name, language in BUILT.items():
        with tempfile.TemporaryDirectory() as folder:
            project = Path(folder, "shop")
            shutil.copytree(
                PROJECT / "examples" / language / "shop", project, ignore=shutil.ignore_patterns("sdk", "wit")
            )
            for manifest in project.glob("go.mod"):
                manifest.write_text(manifest.read_text().replace("../../../sdk/", "./sdk/"))
            subprocess.run([CRAWLBOX, "build", project, "-o", SPIDERS[name]], env=env, check=True)


def products(run: Measured) -> dict[str, list[str]]:
    return {
        item["url"]: [item[field] for field in ("title", "price", "sku")]
        for item in run.items()
        if item.get("sku")
    }


def main() -> None:
    with serve(shop_folder(PRODUCTS), False) as served:
        results = side_by_side(
            {name: partial(crawl, spider, served.start) for name, spider in SPIDERS.items()}
        )
        scrapy = results["Scrapy"] = measure([*SCRAPY, "shop", served.base])
    expected = products(scrapy)
    require(len(expected) == PRODUCTS, f"Scrapy found {len(expected)} products")
    for name, run in results.items():
        require(products(run) == expected, f"{name} and Scrapy found different products")
    pages = page_count(PRODUCTS)
    rows = ([name, *figures(run, pages), f"{scrapy.cpu / run.cpu:.1f}"] for name, run in results.items())
    table(
        f"The shop spider in each language ({pages:,} pages)",
        ["Spider", *FIGURES, "Times less CPU than Scrapy"],
        rows,
    )


if __name__ == "__main__":
    build()
