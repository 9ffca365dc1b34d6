"""Walks a shop's listing pages and emits each product."""

from crawlbox import Item, Links, Output, Response, Spider

LISTINGS = Links("nav, .pager")
PRODUCTS = Links(".card")


class Shop(Spider):
    stateless = True

    def parse(self, response: Response) -> Output:
        yield response.follow_links(LISTINGS, self.parse)
        yield response.follow_links(PRODUCTS, self.product)

    def product(self, response: Response) -> Item:
        return {
            "url": response.url,
            "title": response.css("h1").text(),
            "price": response.css(".price").text(),
            "sku": response.css(".sku").text(),
        }
