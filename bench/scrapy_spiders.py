"""The same spider's file under Scrapy and under crawlbox, with items that must agree.

Run as a script it only sets up the Python runtime, which needs the network that the benchmark itself must not have.
"""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import CRAWLBOX, FIGURES, Measured, crawl, figures, measure, require, side_by_side, table
from sites import MANUALS, serve, shop_folder

SPIDERS = Path(__file__).parent / "spiders"
SCRAPY = [sys.executable, "-B", "-P", "-m", "scrapy", "runspider", "--nolog", "-O", "-:jsonlines"]
AT_OUR_PACE = ["-s", "CONCURRENT_REQUESTS=64", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=64"]


def items(run: Measured) -> list[str]:
    return sorted(map(json.dumps, run.items()))


def rows(site: str, root: Path, spider: str) -> Iterator[list[str]]:
    with serve(root) as served:
        arguments = [str(SPIDERS / spider), "-a", f"start={served.start}"]
        ours = side_by_side({"": partial(crawl, *arguments, "--allow-host", served.base.split("/")[2])})[""]
        theirs = measure([*SCRAPY, *AT_OUR_PACE, *arguments])
    require(items(ours) == items(theirs), f"{spider} gives other items on the {site}")
    count = len(ours.items())
    yield [f"{site} ({count:,})", spider, "crawlbox", *figures(ours, count), ""]
    yield [f"{site} ({count:,})", spider, "Scrapy", *figures(theirs, count), f"{ours.cpu / theirs.cpu:.3f}"]


def start_up() -> list[str]:
    """A whole run that fetches one page, which bounds the time to the first request."""
    with serve(shop_folder()) as served:
        arguments = ["-a", f"start={served.base}absent", "--allow-host", served.base.split("/")[2]]
        run = side_by_side({"": partial(crawl, SPIDERS / "products.py", *arguments)})[""]
    return [f"{run.seconds * 1000:.0f}", f"{run.cpu * 1000:.0f}", f"{run.peak_mb:.0f}"]


def main() -> None:
    table("Start of a Scrapy spider", ["Wall ms", "CPU ms", "Peak MB"], [start_up()])
    cases = [("Shop", shop_folder(), "products.py")]
    cases += [(site, MANUALS[site], "manual.py") for site in ("PostgreSQL manual", "Python manual")]
    heads = ["Site (items)", "Spider", "Run by", *FIGURES, "Our CPU as a share"]
    table("Scrapy spiders, unchanged", heads, (row for case in cases for row in rows(*case)))


if __name__ == "__main__":
    measure([CRAWLBOX, "check", SPIDERS / "products.py", "-a", "start=http://shop.invalid/"])
