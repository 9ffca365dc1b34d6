import scrapy
from itemloaders.processors import Join, MapCompose, TakeFirst
from scrapy.loader import ItemLoader
from w3lib.html import remove_tags
from w3lib.url import add_or_replace_parameter


class Book(scrapy.Item):
    title = scrapy.Field(input_processor=MapCompose(str.strip))
    price = scrapy.Field(input_processor=MapCompose(float))
    genres = scrapy.Field(input_processor=MapCompose(remove_tags), output_processor=Join("|"))
    label = scrapy.Field()
    url = scrapy.Field()


class BookLoader(ItemLoader):
    default_item_class = Book
    default_output_processor = TakeFirst()


class LoaderSpider(scrapy.Spider):
    name = "loaders"

    async def start(self):
        yield scrapy.Request(f"{self.base}/catalogue.html")

    def parse(self, response):
        for link in response.css("a.book"):
            loader = BookLoader(selector=link)
            loader.add_xpath("label", "string()")
            yield response.follow(link, self.book, meta={"loader": loader})

    def book(self, response):
        loader = BookLoader(response.meta["loader"].load_item(), response=response)
        loader.add_css("title", "h1::text")
        loader.add_css("price", ".price::text", re=r"[\d.]+")
        loader.nested_css(".genres").add_xpath("genres", "li")
        loader.add_value("url", add_or_replace_parameter(response.url, "seen", "1"))
        return loader.load_item()
