"""The crawl's counters."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from componentize_py_types import Err

from crawlbox import crawl


class StatsCollector:
    """Whole numbers live in the host. Other values are also kept here, so that they keep their type."""

    def __init__(self, crawler: object = None) -> None:
        self._objects: dict[str, Any] = {"start_time": datetime.now(UTC)}

    def get_value(self, key: str, default: Any = None, spider: object = None) -> Any:
        """One value."""
        return self._objects[key] if key in self._objects else crawl.stat(key, default)

    def get_stats(self, spider: object = None) -> dict[str, Any]:
        """All values."""
        return crawl.stats() | self._objects

    def set_value(self, key: str, value: Any, spider: object = None) -> None:
        """Sets one."""
        if type(value) is int:
            self._objects.pop(key, None)
        else:
            self._objects[key] = value
        try:
            crawl.set_stat(key, value)
        except TypeError, ValueError:
            crawl.set_stat(key, str(value))
        except Err:
            # The host keeps a counter of this name itself.
            self._objects[key] = value

    def inc_value(self, key: str, count: Any = 1, start: Any = 0, spider: object = None) -> None:
        """Adds to one."""
        if type(count) is int and start == 0 and key not in self._objects:
            crawl.count(key, count)
        else:
            self.set_value(key, self.get_value(key, start) + count)

    def max_value(self, key: str, value: Any, spider: object = None) -> None:
        """Raises one to at least this."""
        self.set_value(key, max(self.get_value(key, value), value))

    def min_value(self, key: str, value: Any, spider: object = None) -> None:
        """Lowers one to at most this."""
        self.set_value(key, min(self.get_value(key, value), value))

    def _finish(self, reason: str) -> None:
        now = datetime.now(UTC)
        elapsed = (now - self._objects["start_time"]).total_seconds()
        self._objects |= {"finish_time": now, "finish_reason": reason, "elapsed_time_seconds": elapsed}

    def __getitem__(self, key: str) -> Any:
        return self.get_stats()[key]

    def __contains__(self, key: str) -> bool:
        return self.get_value(key) is not None

    __setitem__ = set_value
    _stats = property(get_stats)


MemoryStatsCollector = StatsCollector
