import random
from urllib.parse import urljoin

import scrapy
from scrapy.http import HtmlResponse
from w3lib.url import safe_url_string

PIECES = [*"//a.?#=;:%é '[@", "b.c", "..", "%2e", "http://h.test"]
BASES = ["http://h.test/", "https://h.test:8443/a/b.html?q=/x#f", "http://h.test/a/b/", "http://h.test/a;p/b"]


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except ValueError:
        return None


class UrlSpider(scrapy.Spider):
    """Seeded links, to hold the short cuts for plain URLs to the answers of the libraries."""

    name = "urls"

    async def start(self):
        chance = random.Random(5)
        for base in BASES:
            page = HtmlResponse(base, body=b"<p>", encoding="utf-8")
            wrong = []
            for _ in range(2000):
                href = "".join(chance.choices(PIECES, k=chance.randint(1, 5)))
                joined = attempt(page.urljoin, href)
                # Versions of Python differ in what they do with an empty query or fragment.
                if not (href.endswith(("?", "#")) or "?#" in href) and joined != attempt(urljoin, base, href):
                    wrong.append(href)
                request = joined and attempt(scrapy.Request, joined)
                if request and request.url != safe_url_string(joined):
                    wrong.append(joined)
            yield {
                "base": base,
                "wrong": wrong,
                "empty": [page.follow(href).url for href in ("a#", "a?", "a?#b")],
            }
