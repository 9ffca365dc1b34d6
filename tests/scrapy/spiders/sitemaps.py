from scrapy.spiders import SitemapSpider


class Sitemaps(SitemapSpider):
    name = "sitemaps"
    sitemap_rules = [("/books/", "book"), ("quotes", "parse")]
    sitemap_alternate_links = True

    def __init__(self, base):
        super().__init__()
        self.sitemap_urls = [f"{base}/robots.txt"]

    def sitemap_filter(self, entries):
        return (entry for entry in entries if entry.get("lastmod", "2020") >= "2020")

    def book(self, response):
        yield {"book": response.url}

    def parse(self, response):
        yield {"page": response.url}
