"""A base class for middlewares that choose the User-Agent."""

from __future__ import annotations

from typing import Any, Self


class UserAgentMiddleware:
    """Sets the header where it is absent."""

    def __init__(self, user_agent: str = "Scrapy") -> None:
        self.user_agent = user_agent

    @classmethod
    def from_crawler(cls, crawler: Any) -> Self:
        """With the spider's `user_agent`, or else the setting."""
        return cls(getattr(crawler.spider, "user_agent", crawler.settings["USER_AGENT"]))

    def process_request(self, request: Any, spider: object = None) -> None:
        """Sets it."""
        if self.user_agent:
            request.headers.setdefault("User-Agent", self.user_agent)
