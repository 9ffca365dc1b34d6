"""crawlbox beside the fastest other crawlers, on the same sites, with outputs that must agree."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from harness import FIGURES, PROJECT, WORK, Measured, crawl, figures, measure, require, side_by_side, table
from sites import CA, MANUALS, Served, serve, shop_folder

SPIDER_RS = os.environ.get("SPIDER_RS", str(WORK / "spider-rs/release/peer-spider"))
SCRAPY = [sys.executable, str(PROJECT / "bench/peers/scrapy_peer.py")]
NOT_ANCHORS = "link,img,script,iframe,frame,form,source,object,embed,input,body,meta,video,audio,td,th,table"
WGET2 = [
    "wget2",
    "-q",
    "-r",
    "-l",
    "0",
    "--max-threads=64",
    "--no-robots",
    "--delete-after",
    "--no-directories",
]
FIELDS = {
    "links": [],
    "shop": ["--field", "title=h1", "--field", "price=.price", "--field", "sku=.sku"],
    "extract": ["--field", "title=title", "--field", "h1=h1", "--list", "h2=h2"],
}

Pages = dict[str, dict[str, object]]


def pages(run: Measured) -> Pages:
    """The pages that were found, with their fields. The programs differ in white space and in what means nothing."""

    def plain(value: object) -> object:
        return (
            [plain(each) for each in value] if isinstance(value, list) else " ".join(str(value or "").split())
        )

    return {
        item["url"]: {
            name: plain(value) for name, value in item.items() if value and name not in ("url", "referer")
        }
        for item in run.items()
        if item["status"] == 200 and item["url"].endswith(".html")
    }


def without_refreshes(found: Pages, root: Path) -> Pages:
    """The Rust manual has pages that only refresh to another. To crawlbox those are redirects, and give no item."""
    return {
        url: fields
        for url, fields in found.items()
        if b'http-equiv="refresh"' not in (root / unquote(urlsplit(url).path[1:])).read_bytes()[:2000]
    }


def compare(ours: Pages, name: str, theirs: Pages, site: str) -> None:
    require(
        ours.keys() == theirs.keys(),
        f"{site}: {name} and crawlbox differ in {sorted(ours.keys() ^ theirs.keys())[:5]}",
    )
    for url, fields in ours.items():
        require(fields == theirs[url], f"{url}: {name} has {theirs[url]} and crawlbox has {fields}")


def spider_rs(job: str, base: str) -> Measured:
    """Its channel drops pages when it is full, and costs memory when it is long: the shortest that loses none."""
    for length in (1024, 4096, 16384, 65536):
        run = measure([SPIDER_RS, job, base], {"CAP": str(length), "SSL_CERT_FILE": str(CA)}, codes=(0, 3))
        if run.code == 0:
            return run
    raise SystemExit("spider-rs lost pages with every length of its channel")


def contenders(served: Served, job: str, tls: bool) -> dict[str, Callable[[], Measured]]:
    trust = ["-s", f"downloader.ca-file={CA}"] if tls else []
    runs: dict[str, Callable[[], Measured]] = {
        "crawlbox": partial(crawl, served.start, *FIELDS[job], *trust),
        "spider-rs": partial(spider_rs, job, served.base),
    }
    if job == "links" and not tls:
        # 8 says that a link was broken.
        runs["wget2"] = partial(measure, [*WGET2, f"--ignore-tags={NOT_ANCHORS}", served.start], codes=(0, 8))
    return runs


def rows(site: str, root: Path, tls: bool) -> Iterator[list[str]]:
    with serve(root, tls) as served:
        for job in ["links", "shop" if site == "Shop" else "extract"]:
            results = side_by_side(contenders(served, job, tls))
            if (
                job != "links"
                and not tls
                and site != "Rust manual"
                and not os.environ.get("BENCH_WITHOUT_SCRAPY")
            ):
                results["Scrapy"] = measure([*SCRAPY, job, served.base])
            ours = results["crawlbox"]
            found, count = without_refreshes(pages(ours), root), len(ours.stdout.splitlines())
            for name, run in results.items():
                if name not in ("crawlbox", "wget2"):
                    compare(found, name, without_refreshes(pages(run), root), site)
                share = "" if run is ours else f"{ours.cpu / run.cpu:.2f}"
                yield [
                    f"{site} ({count:,})",
                    "links" if job == "links" else "fields",
                    name,
                    *figures(run, count),
                    share,
                ]


def main() -> None:
    sites = {"Shop": shop_folder(), **MANUALS}
    chosen = {name: root for name, root in sites.items() if os.environ.get("BENCH_SITE", "") in name}
    heads = ["Site (pages)", "Job", "Crawler", *FIGURES, "Our CPU as a share"]
    for title, tls in [("HTTP/1.1", False), ("TLS, HTTP/2 and gzip", True)]:
        table(title, heads, (row for name, root in chosen.items() for row in rows(name, root, tls)))
