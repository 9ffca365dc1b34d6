"""The scripted spider of tests/guests, written for Scrapy."""

import json

import scrapy


class Twin(scrapy.Spider):
    name = "twin"

    async def start(self):
        for planned in json.loads(self.requests):
            yield scrapy.Request(**planned)

    def parse(self, response):
        request = response.request
        yield {
            "url": response.url,
            "priority": request.priority,
            "meta": {key: request.meta.get(key) for key in self.report.split(",")},
        }
        for href in response.css("a::attr(href)").getall():
            yield response.follow(href)
