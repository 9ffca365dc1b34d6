"""`allowed_domains`, which a spider may change while it runs."""

from __future__ import annotations

import copy
from typing import Any
from urllib.parse import urlsplit

from crawlbox import Request, crawl
from crawlbox._glue import call

from ..settings import Settings
from .components import OFFSITE, turned_off


def _domains(spider: Any) -> Any:
    return getattr(spider, "allowed_domains", None)


class Domains:
    """The host keeps the crawl to the domains that the spider had when it was opened."""

    def __init__(self, spider: Any, settings: Settings) -> None:
        self._spider = spider
        self._is_on = OFFSITE not in turned_off(settings)
        self._opened_with = copy.copy(_domains(spider))

    def for_host(self) -> list[str]:
        """The entries that a host name can match."""
        if not self._is_on:
            return []
        entries = [str(entry) for entry in self._opened_with or () if entry is not None]
        names = [
            entry for entry in entries if len(entry) > 1 and not set(entry) & set("/:* ") and entry[0] != "."
        ]
        if len(names) < len(entries):
            call.warn_once(
                "allowed_domains must be a list of host names; an entry with a scheme, port or path matches none"
            )
        return names or (["nothing.invalid"] if self._opened_with else [])

    def have_changed(self) -> bool:
        """Whether the host's list is out of date."""
        return self._is_on and bool(_domains(self._spider) != self._opened_with)

    def admit(self, request: Request) -> bool:
        """Judges a request by the present list, and tells the host not to."""
        domains, host = _domains(self._spider), f".{urlsplit(request.url).hostname}"
        is_exempt = not domains or request.dont_filter or request.meta.get("allow_offsite")
        if not is_exempt and not any(host.endswith(f".{domain}") for domain in domains):
            crawl.count("offsite/filtered")
            return False
        request.meta["allow_offsite"] = True
        return True
