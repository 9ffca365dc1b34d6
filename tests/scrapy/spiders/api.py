import scrapy
from scrapy.http import JsonRequest


class ApiSpider(scrapy.Spider):
    name = "api"
    custom_settings = {"USER_AGENT": "api/1", "DEFAULT_REQUEST_HEADERS": {"X-Test": "default"}}

    async def start(self):
        yield JsonRequest(f"{self.base}/echo", data={"page": 1, "name": "é"})
        cookies, meta = {"a": 1}, {"cookiejar": 2}
        yield scrapy.Request(f"{self.base}/echo", method="put", body="é", cookies=cookies, meta=meta)

    async def parse(self, response):
        yield response.json() | {"method again": response.jmespath("method").get()}
        if isinstance(response.request, JsonRequest) and b'"page": 1' in response.request.body:
            yield response.request.replace(
                data={"page": 2}, callback=self.last, meta={"dont_merge_cookies": True}
            )

    async def last(self, response):
        return {"last": response.json()["body"]}
