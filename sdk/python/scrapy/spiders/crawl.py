"""A spider that follows links by rules."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from crawlbox._glue.outputs import each
from crawlbox.links import Following

from ..http import HtmlResponse, Request
from ..link import Link
from ..linkextractors import LinkExtractor
from .base import Spider

# A spider that overrides one of these may want to see each link.
_LINK_METHODS = (
    "_requests_to_follow",
    "_build_request",
    "_callback",
    "_parse",
    "_parse_response",
    "parse_with_rules",
)


def _same_links(links: list[Link]) -> list[Link]:
    return links


def _same_request(request: Request, response: object) -> Request:
    return request


class Rule:
    """Which links to follow and what to do with their pages. Each function may be the name of a method."""

    def __init__(
        self,
        link_extractor: Any = None,
        callback: Any = None,
        cb_kwargs: dict[str, Any] | None = None,
        follow: bool | None = None,
        process_links: Any = None,
        process_request: Any = None,
        errback: Any = None,
        name: str | None = None,
        from_rules: str | Iterable[str] | None = None,
    ) -> None:
        self.link_extractor = link_extractor or LinkExtractor()
        self.callback = callback
        self.cb_kwargs = cb_kwargs or {}
        self.follow = not callback if follow is None else follow
        self.process_links = process_links or _same_links
        self.process_request = process_request or _same_request
        self.errback = errback
        self.name = name
        self.from_rules = (
            None if from_rules is None else {from_rules} if isinstance(from_rules, str) else set(from_rules)
        )

    def _compile(self, spider: Spider) -> None:
        for hook in ("callback", "errback", "process_links", "process_request"):
            if isinstance(name := getattr(self, hook), str):
                setattr(self, hook, getattr(spider, name, None))

    @cached_property
    def _host_filter(self) -> str | None:
        if self.process_links is _same_links and self.process_request is _same_request:
            return (
                LinkExtractor._host_filter(self.link_extractor)
                if type(self.link_extractor) is LinkExtractor
                else None
            )
        return None


class CrawlSpider(Spider):
    """A link belongs to the first of `rules` that takes it."""

    rules: Sequence[Rule] = ()
    # Set once it is known that no middleware or signal needs to see each request.
    _may_follow_in_host = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._compile_rules()

    def _compile_rules(self) -> None:
        self._rules = [copy.copy(rule) for rule in self.rules]
        for rule in self._rules:
            rule._compile(self)

    def parse_start_url(self, response: Any, **arguments: Any) -> Any:
        """The callback of the start pages."""
        return ()

    def process_results(self, response: Any, results: Any) -> Any:
        """Sees what each callback gave."""
        return results

    def _parse(self, response: Any, **arguments: Any) -> Any:
        return self.parse_with_rules(response, self.parse_start_url, arguments)

    def _callback(self, response: Any, **arguments: Any) -> Any:
        rule = self._rules[response.meta["rule"]]
        return self.parse_with_rules(response, rule.callback, rule.cb_kwargs | arguments, rule.follow)

    def _errback(self, failure: Any) -> Any:
        errback = self._rules[failure.request.meta["rule"]].errback
        return errback(failure) if errback else None

    def parse_with_rules(
        self, response: Any, callback: Any, cb_kwargs: dict[str, Any], follow: bool = True
    ) -> Iterator[Any]:
        """What the callback gives, then the requests for the page's links, even if the callback failed."""
        try:
            if callback:
                result = callback(response, **cb_kwargs)
                if hasattr(result, "__aiter__") or hasattr(result, "__await__"):
                    result = list(each(result))
                yield from each(self.process_results(response, result or ()))
        except Exception:
            yield from self.__follow(response) if follow else ()
            raise
        if follow:
            yield from self.__follow(response)

    _parse_response = parse_with_rules

    def __rules_for(self, response: Any) -> Iterator[tuple[int, Rule]]:
        for number, rule in enumerate(self._rules if isinstance(response, HtmlResponse) else ()):
            if rule.from_rules is None or response.meta.get("rule_name") in rule.from_rules:
                yield number, rule

    @cached_property
    def __has_stock_link_methods(self) -> bool:
        return all(getattr(type(self), name) is getattr(CrawlSpider, name) for name in _LINK_METHODS)

    def __follow(self, response: Any) -> Iterable[Any]:
        is_plain = self._may_follow_in_host and self.__has_stock_link_methods and response._handle
        if not is_plain or not all(rule._host_filter for rule in self._rules):
            return each(self._requests_to_follow(response))
        return [
            Following(response, rule._host_filter or "", self._build_request(number, Link(response.url)))
            for number, rule in self.__rules_for(response)
        ]

    def _requests_to_follow(self, response: Any) -> Iterator[Any]:
        taken: set[Link] = set()
        for number, rule in self.__rules_for(response):
            links = [link for link in rule.link_extractor.extract_links(response) if link not in taken]
            for link in rule.process_links(links):
                taken.add(link)
                yield rule.process_request(self._build_request(number, link), response)

    def _build_request(self, rule_index: int, link: Link) -> Request:
        rule = self._rules[rule_index]
        meta = {"rule": rule_index, "link_text": link.text, "rule_name": rule.name}
        # Without an errback, the host counts a request that it gives up as a loss.
        return Request(link.url, self._callback, meta=meta, errback=self._errback if rule.errback else None)
