import scrapy
from scrapy.spiders import XMLFeedSpider


class FeedSpider(XMLFeedSpider):
    name = "xml_feed"
    namespaces = [("g", "http://a.test/g")]

    async def start(self):
        yield scrapy.Request(f"{self.base}/feed.xml")
        yield scrapy.Request(f"{self.base}/atom.xml", self.atom)

    def parse_node(self, response, node):
        return {
            "id": node.xpath("@id").get(),
            "title": node.xpath("title/text()").get(),
            "links": node.xpath("//link/text()").getall(),
            "price": node.xpath("g:price/text()").get(),
            "markup": node.get(),
        }

    def atom(self, response):
        yield {"plain": response.xpath("//entry").getall()}
        yield {
            "prefixed": response.xpath(
                "//a:title/text()", namespaces={"a": "http://www.w3.org/2005/Atom"}
            ).getall()
        }
        response.selector.remove_namespaces()
        yield {"removed": response.css("entry").getall()}
