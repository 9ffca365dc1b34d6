"""Jobs in a folder beside crawls in memory, and workers on Redis beside scrapy-redis."""

import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from harness import CRAWLBOX, FIGURES, Measured, crawl, figures, measure, require, side_by_side, table
from rivals import FIELDS, SCRAPY
from shop import page_count
from sites import Served, free_port, serve, shop_folder, wait_for

PAGES = page_count(20_000)
TO_A_FILE = ["-o", "items.jsonl"]


def in_a_folder(shop: Served) -> Iterator[list[str]]:
    places = {"In memory": [], "`--job DIR`": ["--job", "job"]}
    runs = side_by_side(
        {
            name: partial(crawl, shop.start, *FIELDS["shop"], *TO_A_FILE, "-o", "-", *job)
            for name, job in places.items()
        }
    )
    for name, run in runs.items():
        require(len(run.items()) == PAGES, f"{name}: every page is an item")
        yield [name, *figures(run, PAGES), f"{runs['In memory'].seconds / run.seconds:.0%}"]


def ten_million() -> Iterator[list[str]]:
    """Each page links to a hundred new ones."""
    links = "".join(f"<a href=${{uri}}{number:02}>.</a>" for number in range(100))
    site = f'default_type text/html; charset utf-8; location /n {{ return 200 "{links}"; }}'
    with serve(shop_folder(), extra=site) as served, tempfile.TemporaryDirectory() as job:
        for name, pages in [("Queueing them", 101_100), ("Resuming, for 20,000 pages", 20_000)]:
            run = crawl(served.base + "n", "--job", job, "-s", f"budget.pages={pages}", "-o", "/dev/null")
            queued = int(measure([CRAWLBOX, "job", "status", job]).stdout.split(b"queued")[1].split()[0])
            require(queued >= 10_000_000, "ten million URLs are queued")
            on_disk = sum(file.stat().st_blocks * 512 for file in Path(job).iterdir())
            yield [name, f"{queued:,}", f"{run.seconds:.0f}", f"{run.peak_mb:.0f}", f"{on_disk / queued:.0f}"]


@contextmanager
def redis() -> Iterator[str]:
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(port)
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.terminate()


def usage(url: str) -> tuple[float, ...]:
    """The server's CPU seconds, its bytes in and out, and its memory now and at the peak."""
    lines = subprocess.check_output(["redis-cli", "-u", url, "info"], text=True).splitlines()
    info = dict(line.split(":", 1) for line in lines if ":" in line)
    sums = [
        "used_cpu_sys used_cpu_user",
        "total_net_input_bytes total_net_output_bytes",
        "used_memory",
        "used_memory_peak",
    ]
    return tuple(sum(float(info[name]) for name in names.split()) for names in sums)


def through_redis(shop: Served, name: str, workers: int) -> tuple[float, list[str]]:
    def work(url: str) -> Measured:
        if name == "scrapy-redis":
            return measure([*SCRAPY, "shop", shop.base, url])
        return crawl(shop.start, *FIELDS["shop"], "--job", url, *TO_A_FILE, "-o", "-")

    with redis() as url, ThreadPoolExecutor(workers) as pool:
        before = usage(url)
        runs = list(pool.map(work, [url] * workers))
        cpu, traffic, kept, peak = (
            (end - start) / PAGES for start, end in zip(before, usage(url), strict=True)
        )
    require(
        len({item["url"] for run in runs for item in run.items()}) == PAGES, f"{name}: every page is an item"
    )
    own = sum(run.cpu for run in runs) / PAGES
    rate = PAGES / max(run.seconds for run in runs)
    cells = [workers, rate, own * 1e6, cpu * 1e6, traffic, peak, kept, 1 / (own + cpu)]
    return own + cpu, [name, *(f"{cell:,.0f}" for cell in cells)]


def on_redis(shop: Served) -> Iterator[list[str]]:
    for workers in (1, 3):
        theirs, row = through_redis(shop, "scrapy-redis", workers)
        yield [*row, ""]
        ours, row = sorted(through_redis(shop, "crawlbox", workers) for _ in range(3))[1]
        yield [*row, f"{theirs / ours:.1f}"]


def main() -> None:
    with serve(shop_folder()) as shop:
        table(
            "A job in a folder, on the shop", ["Frontier", *FIGURES, "Share of the speed"], in_a_folder(shop)
        )
        heads = ["Crawler", "Workers", "Pages/s", "Workers' µs/page", "Redis µs/page", "Bytes moved/page"]
        heads += ["Peak bytes/page", "Bytes kept/page", "Pages per CPU second", "Times scrapy-redis's"]
        table("Workers on Redis, on the shop", heads, on_redis(shop))
    heads = ["Run", "Queued", "Seconds", "Peak MB", "Disk bytes per URL"]
    table("Ten million queued URLs in a folder", heads, ten_million())
