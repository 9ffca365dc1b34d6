import scrapy
from scrapy.linkextractors import LinkExtractor

EXTRACTORS = [
    LinkExtractor(),
    LinkExtractor(unique=False, strip=False, deny_extensions=["html"]),
    LinkExtractor(canonicalize=True, deny="books"),
    LinkExtractor(tags=("img", "iframe"), attrs=("src", "data-src"), deny_extensions=()),
    LinkExtractor(restrict_text="^(First|Odd)", restrict_xpaths=("//td", "//body/a")),
    LinkExtractor(process_value=lambda url: url.replace("books", "b") if "books" in url else None),
    LinkExtractor(deny_domains="a.test", restrict_css="nav"),
]


class LinkSpider(scrapy.Spider):
    name = "links"

    async def start(self):
        for path in ("/catalogue.html", "/books/deep/base.html", "/latin1"):
            yield scrapy.Request(self.base + path)

    def parse(self, response):
        for extractor in EXTRACTORS:
            yield {
                "links": [[link.url, link.text, link.nofollow] for link in extractor.extract_links(response)]
            }
