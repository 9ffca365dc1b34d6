import scrapy
from scrapy.http import HtmlResponse


class ResponseSpider(scrapy.Spider):
    name = "responses"

    async def start(self):
        for path in (
            "/books/deep/base.html",
            "/latin1",
            "/binary",
            "/untyped",
            "/rows.csv",
            "/feed.xml",
            "/echo",
        ):
            yield scrapy.Request(self.base + path + "?b=1&a=2#part", headers={"X-Test": "yes"})

    def parse(self, response):
        item = {
            "url": response.url,
            "class": type(response).__name__,
            "status": response.status,
            "type": response.headers.get("content-TYPE", b"").decode(),
            "size": len(response.body),
            "joined": [response.urljoin(href) for href in ("a b", "../é", "?x", "#y", "//h.test", "", None)],
            "request": [response.request.method, response.request.headers["x-test"].decode(), repr(response)],
            "has text": hasattr(response, "text"),
        }
        if item["has text"]:
            item |= {"text": response.text, "follow": response.follow("é?é=[1]").url}
        if "latin1" in response.url:
            changed = response.replace(body=response.text.replace("caf", "th"))
            made = HtmlResponse("http://a.test/", body=response.body, encoding="cp1251")
            item |= {
                "encoding": response.encoding,
                "changed": changed.css("p::text").get(),
                "made": made.text,
            }
        return [item]
