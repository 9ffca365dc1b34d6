"""Each everyday feature, on a shop of a usual size and on one ten times as large."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Measured, crawl, require, side_by_side, table
from rivals import FIELDS
from shop import page_count
from sites import serve, shop_folder

SIZES = (2_000, 20_000)
FEEDS = [f"{kind}{packed}" for packed in ("", ".gz") for kind in ("jsonl", "json", "csv", "xml")]


def features(base: str, products: int, folder: Path) -> dict[str, list[str]]:
    """The arguments of each. Writes the sitemap and the start list."""
    urls = [f"{base}p/{product}.html" for product in range(products)]
    (folder / "urls.txt").write_text("\n".join(urls))
    entries = "".join(f"<url><loc>{url}</loc><lastmod>2026-01-01</lastmod></url>" for url in urls)
    (folder / "sitemap.xml").write_text(f"<urlset>{entries}</urlset>")
    fields = [base + "index.html", *FIELDS["shop"]]
    return {
        "Three fields to stdout": fields,
        **{f"`-O items.{feed}`": [*fields, "-O", f"items.{feed}"] for feed in FEEDS},
        "`--warc`": [*fields, "--warc", "shop.warc.gz"],
        "`--files`, one for each page": [
            *fields,
            "--field",
            "file_urls=//ul[@class='related']//@href",
            "--files",
            "files",
        ],
        "`--sitemap --since`": [base, *FIELDS["shop"], "--sitemap", "--since", "2025"],
        "`--urls`": ["--urls", str(folder / "urls.txt"), *FIELDS["shop"], "--no-follow"],
        "`--check-links`": [base + "index.html", "--check-links"],
        "`--markdown`": [base + "index.html", "--markdown"],
        "`--secret`, `--warc` and JSON logs": [
            *fields,
            "--secret=redis.password",
            "--warc=a.warc.gz",
            "--log-format=json",
        ],
        "AutoThrottle": [
            *fields,
            *(f"-sAUTOTHROTTLE_{s}" for s in ("ENABLED=1", "START_DELAY=0", "TARGET_CONCURRENCY=64")),
        ],
    }


def measured(products: int) -> dict[str, Measured]:
    with tempfile.TemporaryDirectory() as folder:
        sitemap = f"location = /sitemap.xml {{ root {folder}; }}"
        with serve(shop_folder(products), extra=sitemap) as served:
            arguments = features(served.base, products, Path(folder))
            runs = side_by_side({name: partial(crawl, *each) for name, each in arguments.items()})
    for name, run in runs.items():
        require("-O" in name or len(run.items()) >= products, f"{name} gives every product")
    return runs


def rows() -> Iterator[list[str]]:
    small, large = map(measured, SIZES)
    plain = next(iter(large.values()))
    for name, run in large.items():
        yield [
            name,
            *(
                f"{each.cpu / page_count(size) * 1e6:.0f}"
                for each, size in zip((small[name], run), SIZES, strict=True)
            ),
            f"{small[name].peak_mb:.0f}, {run.peak_mb:.0f}",
            f"{plain.seconds / run.seconds:.0%}",
        ]


def main() -> None:
    os.environ["REDIS_PASSWORD"] = "a secret to look for"
    sizes = [f"CPU µs/page, {size:,} products" for size in SIZES]
    table("Features on the shop", ["Feature", *sizes, "Peak MB", "Share of the plain speed"], rows())
