"""A request with a JSON body."""

from __future__ import annotations

import json
from typing import Any, Self

from . import Request


class JsonRequest(Request):
    """Sends `data` as JSON, by POST unless a method is given."""

    attributes = (*Request.attributes, "dumps_kwargs")

    def __init__(
        self, *args: Any, data: Any = None, dumps_kwargs: dict[str, Any] | None = None, **options: Any
    ) -> None:
        self.dumps_kwargs = {"sort_keys": True} | (dumps_kwargs or {})
        if data is not None and options.get("body") is None:
            options["body"] = json.dumps(data, **self.dumps_kwargs)  # type: ignore[arg-type]
            options.setdefault("method", "POST")
        super().__init__(*args, **options)
        self.headers.setdefault("Content-Type", "application/json")
        self.headers.setdefault("Accept", "application/json, text/javascript, */*; q=0.01")

    def replace(self, *args: Any, **changes: Any) -> Self:
        """As `Request.replace`; `data` replaces the body."""
        if changes.get("data") is not None:
            changes.setdefault("body", None)
        return super().replace(*args, **changes)
