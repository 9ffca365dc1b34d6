import scrapy
from scrapy.spiders import CSVFeedSpider


class RowSpider(CSVFeedSpider):
    name = "csv_feed"
    delimiter = ";"
    custom_settings = {"FEED_EXPORT_FIELDS": {"note": "Note", "absent": "Absent", "name": "name"}}

    async def start(self):
        yield scrapy.Request(f"{self.base}/rows.csv")

    def parse_row(self, response, row):
        yield row
