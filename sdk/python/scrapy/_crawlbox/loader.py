"""Imports a plugin, and opens it if it is a Scrapy spider. It goes on past a problem, to tell of all at once."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any

from wit_world.imports.crawlbox.plugin_v0_1.setup import Activation, Role

from crawlbox._glue import items
from crawlbox._glue.parts import SPIDER_HOOKS, Part
from crawlbox._glue.plugin import Opened
from crawlbox._glue.report import summary
from crawlbox._glue.requests import Owner

from ..crawler import Crawler
from ..exceptions import CloseSpider, NotConfigured
from ..http import Request
from ..settings import Settings
from ..spiders import CrawlSpider, Spider
from ..utils import project as project_settings
from ..utils.misc import build_from_crawler, load_object
from . import components, host_settings, project
from .audit import Audit, Finding, source_of
from .driver import ScrapyDriver
from .export import exported
from .stubs import stubbed

# Just before the host's httperror, which would otherwise handle the failure.
_BEFORE_HTTPERROR = 51
_REDIRECTS = range(300, 400)


@dataclass
class Manifest:
    """What the host says of a plugin's files."""

    entry: str | None
    """The file to import, unless a spider is asked for by name."""
    spider: str | None
    settings: str | None
    """The project's settings module."""
    skip: list[str]
    purpose: str
    """`run`; `check`, which also reads the source for what has not failed yet; or `import`, which does no more."""


class Loader:
    """Loads one plugin."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.problems: list[str] = []
        self._settings = Settings()
        self._files: list[str] = []
        self._stubbed: set[str] = set()
        self._unused_skips = set(manifest.skip)

    def _note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    @contextmanager
    def noting_problems(self, cure: str = "") -> Iterator[None]:
        """Turns an exception into a problem."""
        try:
            yield
        except (Exception, SystemExit) as error:
            text = summary(error)
            place = re.search(r"\(at [^)]*\)", text)
            # What follows from a problem that is already known is no news.
            is_known = place and any(place[0] in problem for problem in self.problems)
            if not is_known and not (self.problems and any(f" {name}." in text for name in self._stubbed)):
                self._note(text + cure)

    def _import(
        self, name: str, path: str | None, classes_in_use: set[str] | None = None, cure: str = ""
    ) -> ModuleType:
        """Imports a module. If it cannot be imported, all the reasons are noted, and it is loaded around them."""
        self._files += filter(None, [path])
        if self.manifest.purpose != "check":
            try:
                return _imported(name, path)
            except ImportError:
                pass
        is_in_package = path == source_of(name)
        audit = Audit()
        findings: Iterable[Finding] = (
            audit.module(name, classes_in_use) if is_in_package else audit.file(path, name)
        )
        findings = list(findings)
        for finding in findings:
            if finding.is_needed and (self.manifest.purpose == "check" or finding.missing_module):
                self._note(finding.text + cure)
        absent = {finding.missing_module for finding in findings if finding.missing_module}
        self._stubbed |= absent
        with stubbed(sorted(absent)):
            return _imported(name, path)

    def find(self) -> tuple[ModuleType, type[Spider] | None]:
        """The plugin's module, and its Scrapy spider if it has one."""
        entry, name = self.manifest.entry, self.manifest.spider
        if module := self.manifest.settings:
            self._import(module, source_of(module))
            project_settings._module = module
            self._settings.setmodule(module)
        if entry:
            module_name = project.module_of(entry)
            if "/" not in entry and (
                module_name in sys.modules or module_name in sys.stdlib_module_names or "." in module_name
            ):
                module_name = module_name.replace(".", "_") + "_"
            found = self._import(module_name, "/" + entry)
            return found, next(reversed(project.spiders_in(found)), None)
        packages = self._settings.getlist("SPIDER_MODULES")
        name = name or project.only_name(packages)
        for path in project.candidates(packages, name):
            found = self._import(project.module_of(path), path)
            for spider_class in reversed(project.spiders_in(found)):
                if spider_class.name == name:
                    return found, spider_class
        raise LookupError(project.not_found(packages, name))

    def _is_skipped(self, target: Any) -> bool:
        path = f".{components.path_of(target)}."
        matches = {name for name in self.manifest.skip if f".{name}." in path}
        self._unused_skips -= matches
        return bool(matches)

    def _place_of(self, word: str) -> str:
        """Where the spider, or else the settings, first use a word."""
        for path in reversed(self._files):
            with open(path, errors="replace") as file:
                for number, line in enumerate(file, 1):
                    if word in line.partition("#")[0]:
                        return f" (at {path.lstrip('/')}:{number})"
        return ""

    def open(self, spider_class: type[Spider], arguments: dict[str, Any], activation: Activation) -> Opened:
        """Makes the spider and its components, and tells the host of them."""
        settings = self._settings
        activation.accept_custom_settings()
        host_settings.add_operators(settings)
        spider_class.update_settings(settings)
        items.converters.insert(0, exported)
        crawler = Crawler(spider_class, settings)
        if "start-urls" in arguments:
            arguments["start_urls"] = arguments.pop("start-urls")
        with self.noting_problems():
            crawler.spider = spider_class.from_crawler(crawler, **arguments)
        spider = crawler.spider = crawler.spider or spider_class.__new__(spider_class)
        Owner.adopt(spider, Request)
        for name, problem in host_settings.hand_over(settings, spider, activation, self._is_skipped):
            self._note(problem + self._place_of(name))
        built = self._components(crawler)
        middlewares, pipelines = (
            [component for component, _ in built[table]] for table in ("SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
        )
        opened = Opened(driver := ScrapyDriver(crawler, middlewares, pipelines))
        self._follow_own_settings(driver)
        for name in sorted(self._unused_skips):
            self._note(f"--skip {name} matches no pipeline, middleware or extension in the settings")
        if not self.problems:
            try:
                driver.open()
            except CloseSpider as close:
                raise ValueError(f"the spider was closed before it started: {close.reason}") from close
        activation.add_part("", Role.SPIDER, 0, SPIDER_HOOKS)
        activation.set_domains(driver.domains.for_host())
        downloaders = [
            (type(component).__name__, component, order)
            for component, order in built["DOWNLOADER_MIDDLEWARES"]
        ]
        for name, component, order in (*downloaders, *components.signal_middlewares(crawler)):
            Part(component, Role.DOWNLOADER_MIDDLEWARE, driver).join(opened.parts, activation, name, order)
        if any(hasattr(middleware, "process_spider_exception") for middleware in middlewares):
            Part(driver, Role.SPIDER_MIDDLEWARE, driver).join(
                opened.parts, activation, "middlewares", _BEFORE_HTTPERROR
            )
        return opened

    def _follow_own_settings(self, driver: ScrapyDriver) -> None:
        settings, spider = self._settings, driver.spider
        statuses = list(getattr(spider, "handle_httpstatus_list", None) or ())
        if any(status in _REDIRECTS for status in statuses):
            # The redirect middleware knows of the spider's statuses only through each request.
            errors = range(400, 600) if settings.getbool("HTTPERROR_ALLOW_ALL") else ()
            driver.request_meta["handle_httpstatus_list"] = [*statuses, *errors]
        dupefilter = components.path_of(settings["DUPEFILTER_CLASS"])
        if dupefilter.endswith(".BaseDupeFilter"):
            driver.request_meta["skip_dupefilter_once"] = True
        elif not (
            dupefilter.startswith("scrapy.") and dupefilter.endswith(".RFPDupeFilter")
        ) and not self._is_skipped(dupefilter):
            advice = "crawlbox dedupes by method, URL and body, also across --job workers; --skip the class to use that"
            self._note(
                f"the setting DUPEFILTER_CLASS is not supported; {advice}{self._place_of('DUPEFILTER_CLASS')}"
            )
        if isinstance(spider, CrawlSpider) and not settings.getbool("CRAWLSPIDER_FOLLOW_LINKS"):
            spider._rules = []

    def _components(self, crawler: Crawler) -> dict[str, list[tuple[Any, Any]]]:
        entries = [entry for entry in components.listed(self._settings) if not self._is_skipped(entry.path)]
        own = [entry for entry in entries if entry.order is not None and not entry.is_stock]
        built: dict[str, list[tuple[Any, Any]]] = {table: [] for table in components.TABLES}
        for entry in own:
            module, _, name = entry.path.rpartition(".")
            cure = f"; or leave it out with --skip {name}"
            path = source_of(module)
            with self.noting_problems(
                cure if path else f"; {entry.table} names it{self._place_of(name)}{cure}"
            ):
                if path and isinstance(entry.target, str) and module not in sys.modules:
                    in_use = {
                        other.path.rpartition(".")[2] for other in own if other.path.startswith(module + ".")
                    }
                    self._import(module, path, in_use, "; or leave out what needs it with --skip CLASS")
                try:
                    built[entry.table].append(
                        (build_from_crawler(load_object(entry.target), crawler), entry.order)
                    )
                except NotConfigured as reason:
                    logging.getLogger().info("%s is not configured, and left out. %s", name, reason)
        return built


def _imported(name: str, path: str | None) -> ModuleType:
    if path is None or path == source_of(name):
        return import_module(name)
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
