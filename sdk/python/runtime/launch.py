"""Turns the plugin's files into an opened plugin."""

from __future__ import annotations

import json
import random
import sys
from functools import cache
from typing import Any

from scrapy import Spider
from scrapy._crawlbox.loader import Loader, Manifest
from wit_world.imports.crawlbox.plugin_v0_1 import assets
from wit_world.imports.crawlbox.plugin_v0_1.setup import Activation

import crawlbox
from crawlbox._glue.driver import Driver
from crawlbox._glue.plugin import Opened, classes_in, open_plugin

from . import absences, files, logs


class Program:
    """The plugin, imported as far as it can be."""

    def __init__(self, manifest: Manifest) -> None:
        self._loader = Loader(manifest)
        self._scrapy_spider: type[Spider] | None = None
        self._classes: list[type] = []
        with self._loader.noting_problems():
            module, self._scrapy_spider = self._loader.find()
            self._classes = classes_in(module)
            if not (self._scrapy_spider or self._classes or self._loader.problems):
                raise LookupError(
                    f"{manifest.entry} defines no spider with a name, no middleware and no pipeline"
                )

    def is_spider(self) -> bool:
        """Whether it holds a spider of either kind."""
        return bool(self._scrapy_spider) or any(issubclass(cls, crawlbox.Spider) for cls in self._classes)

    def open(self, config: dict[str, Any], activation: Activation) -> Opened:
        """Opens it. All that keeps it from running is told to `activation`."""
        opened = Opened(Driver(None))
        with self._loader.noting_problems():
            is_wanted = self._loader.manifest.purpose != "import"
            if is_wanted and self._scrapy_spider:
                opened = self._loader.open(self._scrapy_spider, config, activation)
            elif is_wanted and self._classes:
                opened = open_plugin(self._classes, config, activation)
        for problem in self._loader.problems:
            activation.add_problem(problem.encode(errors="replace").decode())
        return opened


@cache
def program() -> Program:
    """Imports the plugin on first use."""
    manifest = assets.read(".manifest")
    if manifest is None:
        raise LookupError(
            "this is the bare Python runtime; give crawlbox a .py file, or what `crawlbox build` made"
        )
    random.seed()
    files.mount_assets()
    logs.connect()
    absences.install()
    sys.argv = ["crawlbox"]
    sys.path[:] = ["/", files.STANDARD_LIBRARY, *files.BUNDLED, "/site-packages"]
    return Program(Manifest(**json.loads(manifest)))
