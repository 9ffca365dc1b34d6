"""How crawlbox starts, spreads over cores and hosts, and holds up over a million pages."""

import asyncio
import json
import os
import resource
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

import uvloop
from harness import (
    CRAWLBOX,
    FIGURES,
    FULL_SPEED,
    REPEATS,
    Measured,
    crawl,
    figures,
    measure,
    require,
    side_by_side,
    table,
)
from rivals import FIELDS
from shop import page_count
from sites import Served, free_port, serve, shop_folder

SHOP_PAGES = page_count(20_000)
HOSTS, HANGING_EVERY, AT_ONCE, LATENCY, BROAD_SECONDS = 1000, 20, 500, 0.1, 15


def first_request(cache: str) -> float:
    """Seconds from starting the process until a server has its first bytes."""
    with socket.create_server(("127.0.0.1", 0)) as server, tempfile.TemporaryDirectory() as folder:
        command = [CRAWLBOX, "crawl", f"http://127.0.0.1:{server.getsockname()[1]}/"]
        began = time.monotonic()
        env = {**os.environ, "CRAWLBOX_CACHE": cache}
        with subprocess.Popen(command, cwd=folder, env=env) as process, server.accept()[0] as connection:
            connection.recv(1)
            waited = time.monotonic() - began
            process.kill()
    return waited


def start_up() -> Iterator[list[str]]:
    cold, warm = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(first_request(cache))
            warm += [first_request(cache) for _ in range(5)]
    yield ["Empty", f"{median(cold) * 1000:.0f}"]
    yield ["Warm", f"{median(warm) * 1000:.0f}"]


def on_cores(served: Served, processes: list[set[int]], job: str) -> float:
    """Pages/s of one crawl on each set of cores. The server is held to the same cores, so its share is the same."""

    def pinned(cores: set[int]) -> Measured:
        taskset = ["taskset", "-c", ",".join(map(str, cores))]
        return measure([*taskset, CRAWLBOX, "crawl", *FULL_SPEED, served.start, *FIELDS[job]])

    os.sched_setaffinity(served.server.pid, set[int]().union(*processes))
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(pinned, processes))
    os.sched_setaffinity(served.server.pid, os.sched_getaffinity(0))
    return len(runs) * SHOP_PAGES / max(run.seconds for run in runs)


def cores(served: Served) -> Iterator[list[str]]:
    """Two processes share nothing, so they show what the machine's second core is worth."""
    layouts = [[{0}], [{0, 1}], [{0}, {1}]]
    for job in ("links", "shop"):
        rounds = [[on_cores(served, layout, job) for layout in layouts] for _ in range(REPEATS)]
        one, two, apart = map(median, zip(*rounds, strict=True))
        name = "links" if job == "links" else "fields"
        yield [name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}", f"{apart / one:.2f}"]


def spiders(served: Served) -> Iterator[list[str]]:
    runs = side_by_side(
        {
            "`follow` with three fields": partial(crawl, served.start, *FIELDS["shop"]),
            "The compiled `shop` spider": partial(crawl, "shop", served.start),
            "`follow` with three XPath fields": partial(
                crawl,
                served.start,
                *[
                    "--field=title=//h1",
                    "--field=price=//*[@class='price']",
                    "--field=sku=//*[has-class('sku')]",
                ],
            ),
            "`follow` with three fields, 4 at once": partial(
                measure, [CRAWLBOX, "crawl", served.start, *FIELDS["shop"]]
            ),
        }
    )
    products = [
        {(i["title"], i["price"], i["sku"]) for i in run.items() if i["sku"]} for run in runs.values()
    ]
    require(all(each == products[0] and len(each) == 20_000 for each in products), "the spiders agree")
    yield from ([name, *figures(run, SHOP_PAGES)] for name, run in runs.items())


def endless_site(digits: int) -> str:
    """nginx rules for a tree: `/nX` links to `/nX0` to `/nX9`, up to so many digits."""
    text = "set $text '<p>" + "a page of the same weight as its siblings " * 40 + "';"
    links = "".join(f"<a href=/n${{stem}}{digit}>next</a>" for digit in range(10))
    return f"""default_type text/html; charset utf-8; {text}
        location ~ "^/n(?<stem>\\d{{0,{digits - 1}}})$" {{ return 200 "{links}$text$text"; }}
        location /n {{ return 200 "<a href=/n0>up</a>$text$text"; }}"""


def long_crawls() -> Iterator[list[str]]:
    """Breadth first, so that at the peak nine pages in ten are queued."""
    smallest = None
    with serve(shop_folder(), extra=endless_site(6)) as served:
        for roots, pages in [(["n00", "n01"], 22_222), (["n"], 1_111_111)]:
            only = ["--allow", "/n0[01]"] if len(roots) > 1 else []
            run = crawl(*(served.base + root for root in roots), *only)
            require(run.stdout.count(b"\n") == pages, f"{pages} pages")
            smallest = smallest or run
            per_url = "" if run is smallest else f"{(run.peak_mb - smallest.peak_mb) * 2**20 / 980_000:.0f}"
            yield [f"{pages:,}", *figures(run, pages), per_url]


class SlowHost(asyncio.Protocol):
    """Answers after the latency with a page that links to two more, or, as a hanging host, never."""

    def __init__(self, hangs: bool, answers_robots: bool, served: list[float]) -> None:
        self.hangs, self.answers_robots, self.served = hangs, answers_robots, served

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert hasattr(transport, "write")
        self.write = transport.write

    def data_received(self, data: bytes) -> None:
        path = data.split(b" ", 2)[1]
        if not self.hangs or (path == b"/robots.txt" and self.answers_robots):
            asyncio.get_running_loop().call_later(LATENCY, self.answer, path)

    def answer(self, path: bytes) -> None:
        body = b"" if path == b"/robots.txt" else b'<a href="%sa">a</a><a href="%sb">b</a>' % (path, path)
        self.served.append(time.monotonic())
        try:
            self.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s"
                % (len(body), body)
            )
        except RuntimeError:
            self.served.pop()


def broad_crawl(answers_robots: bool) -> float:
    """The healthy hosts' pages per second once the crawl is under way, as a share of what the slots allow."""
    port, loop = free_port(), uvloop.new_event_loop()
    served: list[float] = []
    hosts = [f"127.1.{number // 250}.{number % 250 + 1}" for number in range(HOSTS)]
    servers = [
        loop.run_until_complete(
            loop.create_server(
                partial(SlowHost, number % HANGING_EVERY == 0, answers_robots, served), host, port
            )
        )
        for number, host in enumerate(hosts)
    ]
    serving = threading.Thread(target=loop.run_forever)
    serving.start()
    began = time.monotonic()
    flags = ["-s", f"downloader.concurrency={AT_ONCE}", "-s", f"budget.time={BROAD_SECONDS}"]
    run = measure([CRAWLBOX, "crawl", *flags, *(f"http://{host}:{port}/" for host in hosts)], codes=(0, 3))
    loop.call_soon_threadsafe(loop.stop)
    serving.join()
    for server in servers:
        server.close()
    require(all(json.loads(line)["status"] in (200, None) for line in run.stdout.splitlines()), "whole pages")
    steady = sum(began + 5 <= at < began + BROAD_SECONDS for at in served) / (BROAD_SECONDS - 5)
    return steady / (AT_ONCE / LATENCY)


def main() -> None:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    table("Start to first request", ["Cache", "ms"], start_up())
    with serve(shop_folder()) as served:
        table("Spiders on the shop", ["Spider", *FIGURES], spiders(served))
        heads = ["Job", "Pages/s on one", "Pages/s on two", "Ratio", "Ratio of two separate crawls"]
        table("Two cores against one", heads, cores(served))
    table("A long crawl", ["Pages", *FIGURES, "Bytes per queued URL"], long_crawls())
    kinds = [("at every request", False), ("after robots.txt", True)]
    table(
        f"{HOSTS:,} hosts, {LATENCY * 1000:.0f} ms latency, {AT_ONCE} at once, one host in {HANGING_EVERY} hanging",
        ["They hang", f"Share of {AT_ONCE / LATENCY:,.0f} pages/s"],
        ([kind, f"{broad_crawl(answers_robots):.0%}"] for kind, answers_robots in kinds),
    )
