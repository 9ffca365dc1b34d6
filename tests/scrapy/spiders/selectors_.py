import re

import scrapy
from parsel import Selector


class SelectorSpider(scrapy.Spider):
    name = "selectors"

    async def start(self):
        yield scrapy.Request(f"{self.base}/tree.html")

    def parse(self, response):
        # Twice, since the first use of a query takes another path than later ones.
        for _ in range(2):
            rows = response.xpath("//table/tr")
            cells = response.css("td")
            yield {
                "rows": [row.xpath("./*/text()").extract() for row in rows],
                "tbody": response.css("tbody").get(default="none"),
                "relative": response.xpath("body/@class").get(),
                "markup": response.css("p, a, input").getall(),
                "count": response.xpath("count(//td)").get(),
                "boolean": response.xpath("boolean(//dl)").get(),
                "spaces": response.xpath("normalize-space(//title)").get(),
                "variable": response.xpath(
                    "//dt[. = $name]/following-sibling::dd[1]/text()", name="Pages"
                ).get(),
                "sizes": cells.css("::text").re(r"(\d+) (kB)"),
                "first": cells.re_first(re.compile(r"(?P<extract>\d\d) kB")),
                "entities": cells.re(r"b (\S+) c"),
                "none": cells.re_first("nothing", default=0),
                "nested": response.css("table").css("tr").xpath("td[1]").xpath("string()").getall(),
                "lengths": [
                    len(cells),
                    len(cells[1:]),
                    len(cells + rows),
                    len([*cells]),
                    bool(response.css("x")),
                ],
                "joined": len([None] + response.css("dd")),  # noqa: RUF005
                "last": cells[-1].get(),
                "attrib": [response.css("a").attrib, response.css("x").attrib],
                "truth": [bool(each) for each in response.xpath("//span | //input/@value | //comment()")],
                "from text": response.css("dt::text").xpath("//title").getall(),
                "root": [(each.root.tag, each.root.text, each.root.tail) for each in response.css("p, br")],
                "text root": response.css("dd::text")[0].root,
                "json": response.css("script[type*=json]::text").jmespath("offers[].price").getall(),
                "repr": repr(response.xpath("//table")),
            }
        article, aside = response.css("#article")[0], response.css("aside")[0]
        article.css("script, aside").drop()
        yield {
            "left": article.xpath(".//text()").getall(),
            "page": response.css("body").get(),
            "aside": aside.get(),
        }
        fragment = Selector(text="<li class=a>x<li>y")
        yield {"fragment": fragment.css("li::text").getall(), "whole": fragment.get()}
        yield {"xml": scrapy.Selector(text="<A><b c='1'/></A>", type="xml").xpath("/A/b").get()}
        yield {"again": scrapy.Selector(response).xpath("//title/text()").get()}
        for query in ("//p[", "//a:b"):
            try:
                response.xpath(query)
            except ValueError:
                yield {"invalid": query}
