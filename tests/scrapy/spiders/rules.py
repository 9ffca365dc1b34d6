from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class RuleSpider(CrawlSpider):
    """No rule has a hook, so the host follows the links."""

    name = "rules"
    rules = (
        Rule(LinkExtractor(allow=r"/books/\d\.html$"), callback="page", cb_kwargs={"kind": "book"}),
        Rule(LinkExtractor(restrict_xpaths="//table/tr"), callback="page", cb_kwargs={"kind": "row"}),
        Rule(LinkExtractor(restrict_css=".next"), callback="page", follow=True),
        Rule(LinkExtractor(allow_domains="127.0.0.1"), callback="page", cb_kwargs={"kind": "has no port"}),
        Rule(LinkExtractor(deny=("/tag/", "catalogue")), callback="page", follow=True, errback="failed"),
    )

    def __init__(self, base):
        self.start_urls = [f"{base}/catalogue.html"]
        super().__init__()

    def parse_start_url(self, response):
        return {"start": response.url}

    def page(self, response, kind=None):
        meta = response.meta
        yield {
            "url": response.url,
            "kind": kind,
            "text": meta["link_text"],
            "rule": meta["rule"],
            "depth": meta["depth"],
        }

    def failed(self, failure):
        yield {"failed": failure.request.url}
