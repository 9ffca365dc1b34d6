"""Keeps `spider.state` with the job."""

from __future__ import annotations

import pickle
import time
from typing import Any

from crawlbox import store
from crawlbox._glue import call

# The last part is the version of the format.
_KEY = "scrapy/state/1"
# A state larger than this is saved so seldom that it costs a tenth of the time at most.
_LARGE_BYTES = 64 << 10


class State:
    """The state is saved after each callback that changed it, and so commits with that request."""

    def __init__(self, spider: Any) -> None:
        self._spider = spider
        self._saved = store.get(_KEY)
        self._due = 0.0
        if self._saved:
            spider.state = pickle.loads(self._saved)
        elif not hasattr(spider, "state"):
            spider.state = {}
        # `-a state=TX` is an argument of the spider's own.
        self._is_ours = isinstance(spider.state, dict)

    def save(self, *, is_last: bool = False) -> None:
        """Saves it if it has changed."""
        if not self._is_ours or not (self._spider.state or self._saved):
            return
        began = time.monotonic()
        if began < self._due and not is_last:
            return
        try:
            pickled = pickle.dumps(self._spider.state, 5)
        except Exception as error:
            call.warn_once(f"spider.state cannot be pickled, so a job does not keep it: {error}")
            return
        if pickled != self._saved:
            store.put(_KEY, pickled)
            self._saved = pickled
        if len(pickled) > _LARGE_BYTES:
            self._due = began + 10 * (time.monotonic() - began)
