"""Answers queries with parsel: JSON cases on stdin, one list of answers a case on stdout."""

import json
import sys
from typing import Any

from parsel import Selector


def answer(root: Selector, query: dict[str, Any]) -> list[str] | None:
    """Return the strings that a query gives, or None if parsel rejects it."""
    try:
        contexts = root.css(query["within"])[:20] if query["within"] else [root]
        results: list[Selector] = []
        for context in contexts:
            if query["css"]:
                results += context.css(query["text"])
            else:
                results += context.xpath(query["text"], word="the", two=2, yes=True)
    except Exception:  # cssselect and lxml share no base class
        return None
    return [result.get() for result in results]


def main() -> None:
    job = json.load(sys.stdin)
    answers = []
    for page in job["pages"]:
        root = Selector(text=page, type=job["type"], namespaces=job["namespaces"])
        if job["strip"]:
            root.remove_namespaces()
        answers.append([answer(root, query) for query in job["queries"]])
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
