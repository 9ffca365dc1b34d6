"""Which of a page's links to take."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from wit_world.imports.crawlbox.plugin_v0_1 import links as host
from wit_world.imports.crawlbox.plugin_v0_1.links import Link

if TYPE_CHECKING:
    from .request import Request
    from .response import BaseResponse

__all__ = ["Following", "Link", "Links"]

type _Several = str | Iterable[str]


class Links:
    """A filter that the host applies. By default, every `<a href>` and `<area href>` in the operator's scope.

    `within` are selectors that a link must be at or below, `allow` and `deny` are regular expressions, and
    `kinds` are any of `anchor`, `frame`, `image`, `script`, `style` and `media`.
    """

    def __init__(
        self,
        within: _Several = (),
        *,
        allow: _Several = (),
        deny: _Several = (),
        allow_domains: _Several = (),
        deny_domains: _Several = (),
        deny_extensions: _Several = (),
        kinds: _Several = (),
        any_host: bool = False,
        skip_nofollow: bool = False,
        text: bool = False,
    ) -> None:
        lists = {
            "within": within,
            "allow": allow,
            "deny": deny,
            "allow-domains": allow_domains,
            "deny-domains": deny_domains,
            "deny-extensions": deny_extensions,
            "kinds": kinds,
        }
        keys: dict[str, Any] = {"any-host": any_host, "skip-nofollow": skip_nofollow, "text": text}
        keys |= {key: [value] if isinstance(value, str) else list(value) for key, value in lists.items()}
        self.json = json.dumps({key: value for key, value in keys.items() if value})
        host.check_filter(self.json)


class Following(NamedTuple):
    """The links of a page, which the host schedules when a callback yields this."""

    response: BaseResponse
    filter: str
    template: Request
