import scrapy
from scrapy import FormRequest


class FormSpider(scrapy.Spider):
    name = "forms"

    async def start(self):
        yield scrapy.Request(f"{self.base}/form.html")
        yield FormRequest(f"{self.base}/echo", formdata={"a": ["1", "2"], "b": "é &"}, callback=self.sent)
        yield FormRequest(f"{self.base}/echo?old", method="GET", formdata=[("c", "d e")], callback=self.sent)

    def parse(self, response):
        for options in (
            {"formdata": {"q": "new"}},
            {"formid": "login", "formdata": {"user": "ann", "password": "pw", "note": None}},
            {"formnumber": 1, "clickdata": {"value": "up"}},
            {"formcss": "select[name=lang]", "dont_click": True},
            {"formxpath": "//form[2]", "method": "GET", "url": "/echo/other"},
            {"formname": "search"},
        ):
            yield FormRequest.from_response(response, callback=self.sent, **options)

    def sent(self, response):
        echo = response.json()
        yield {key: echo[key] for key in ("method", "path", "body", "content-type")}
