import scrapy


class Book(scrapy.Item):
    title = scrapy.Field()
    price = scrapy.Field()
    label = scrapy.Field()
