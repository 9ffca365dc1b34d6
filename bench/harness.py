"""Runs programs, measures them and prints tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("CRAWLBOX_DEV_TOOLS", Path.home() / ".cache/crawlbox-dev"))
WORK = TOOLS / "bench"
CRAWLBOX = os.environ.get("CRAWLBOX", str(PROJECT / "target/release/crawlbox"))
REPEATS = int(os.environ.get("BENCH_REPEATS", "3"))
# The peers run 64 requests at once. Everything else stays at its default.
FULL_SPEED = ["-s", "downloader.per-host=64"]

Command = Sequence[str | Path]


@dataclass
class Measured:
    """One run of a whole process."""

    seconds: float
    cpu: float
    peak_mb: float
    stdout: bytes
    code: int = 0

    def items(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.stdout.splitlines()]


def measure(command: Command, env: Mapping[str, str] | None = None, codes: Sequence[int] = (0,)) -> Measured:
    """Runs a command in an empty folder. GNU time reads the memory, since a child of Python inherits its peak."""
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/.out", "w+b") as out:
        with open(f"{folder}/.err", "w+b") as err:
            began = time.monotonic()
            process = subprocess.Popen(
                ["time", "-f", "%M", "-o", f"{folder}/.peak", *command],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=folder,
                env={**os.environ, **(env or {})},
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in codes:
            said = Path(folder, ".err").read_text(errors="replace")[-2000:]
            raise SystemExit(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{said}")
        out.seek(0)
        peak_kb = int(Path(folder, ".peak").read_text().split()[-1])
        return Measured(
            seconds, usage.ru_utime + usage.ru_stime, peak_kb / 1024, out.read(), process.returncode
        )


def crawl(*arguments: str | Path) -> Measured:
    """One run of `crawlbox crawl` at the peers' concurrency."""
    return measure([CRAWLBOX, "crawl", *FULL_SPEED, *arguments])


def side_by_side(runs: Mapping[str, Callable[[], Measured]], repeats: int = REPEATS) -> dict[str, Measured]:
    """Runs each in turn, round after round, and keeps the run of each with the median CPU time."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    return {
        name: sorted((each[name] for each in rounds), key=lambda run: run.cpu)[repeats // 2] for name in runs
    }


def figures(run: Measured, pages: int) -> list[str]:
    """The cells under `FIGURES`."""
    return [f"{pages / run.seconds:,.0f}", f"{run.cpu / pages * 1e6:,.1f}", f"{run.peak_mb:.0f}"]


FIGURES = ["Pages/s", "CPU µs/page", "Peak MB"]


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def require(holds: bool, what: str) -> None:
    """Stops the benchmark if the outputs are wrong, since its figures would mean nothing."""
    if not holds:
        raise SystemExit(f"check failed: {what}")
