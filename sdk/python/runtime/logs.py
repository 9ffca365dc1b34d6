"""Sends the `logging` module's records to the host."""

from __future__ import annotations

import logging

from wit_world.imports.crawlbox.plugin_v0_1 import system
from wit_world.imports.crawlbox.plugin_v0_1.system import Level

_LEVELS = ((logging.DEBUG, Level.DEBUG), (logging.INFO, Level.INFO), (logging.WARNING, Level.WARNING))


class _ToHost(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = next((ours for theirs, ours in _LEVELS if record.levelno < theirs + 10), Level.ERROR)
        try:
            system.log(level, self.format(record).encode(errors="replace").decode())
        except Exception:
            self.handleError(record)


def connect() -> None:
    """Records below the host's level are not even made."""
    root = logging.getLogger()
    root.addHandler(_ToHost())
    root.setLevel(next((theirs for theirs, ours in _LEVELS if system.log_enabled(ours)), logging.ERROR))
    logging.captureWarnings(True)
