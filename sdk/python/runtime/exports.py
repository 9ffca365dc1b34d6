"""The contract's exports, under the names that componentize-py looks for."""

from __future__ import annotations

import json

from wit_world.exports.crawlbox import plugin_v0_1 as exports
from wit_world.exports.crawlbox.plugin_v0_1 import (
    downloader_middleware,
    lifecycle,
    pipeline,
    spider,
    spider_middleware,
)
from wit_world.imports.crawlbox.plugin_v0_1 import http
from wit_world.imports.crawlbox.plugin_v0_1.setup import Activation

from crawlbox._glue.call import hook
from crawlbox._glue.driver import Driver
from crawlbox._glue.plugin import Opened

from . import launch

_plugin = Opened(Driver(None))


@lifecycle.guest
class Lifecycle(exports.Lifecycle):
    def describe(self) -> lifecycle.Description:
        return lifecycle.Description("python", "", launch.program().is_spider(), [])

    @hook
    def open(self, config: str) -> Activation:
        global _plugin
        activation = Activation()
        _plugin = launch.program().open(json.loads(config), activation)
        return activation

    @hook
    def close(self, reason: str) -> None:
        _plugin.close(reason)


@spider.guest
class Spider(exports.Spider):
    @hook
    def start(self, part: int) -> bool:
        return _plugin.driver.start()

    @hook
    def parse(self, part: int, response: http.Response, callback: str) -> None:
        _plugin.driver.parse(response, callback)

    @hook
    def on_error(self, part: int, failure: http.Failure, errback: str) -> None:
        _plugin.driver.on_error(failure)

    @hook
    def on_idle(self, part: int) -> bool:
        return _plugin.driver.on_idle()


@downloader_middleware.guest
class DownloaderMiddleware(exports.DownloaderMiddleware):
    @hook
    def process_request(self, part: int, request: http.Request) -> downloader_middleware.Verdict:
        return _plugin.parts[part].process_request(request)

    @hook
    def process_response(self, part: int, response: http.Response) -> downloader_middleware.Verdict:
        return _plugin.parts[part].process_response(response)

    @hook
    def process_exception(self, part: int, failure: http.Failure) -> downloader_middleware.Verdict:
        return _plugin.parts[part].process_exception(failure)


@spider_middleware.guest
class SpiderMiddleware(exports.SpiderMiddleware):
    @hook
    def process_start_requests(self, part: int, requests: list[http.Request]) -> list[http.Request]:
        return _plugin.parts[part].process_start_requests(requests)

    @hook
    def process_spider_input(self, part: int, response: http.Response) -> str | None:
        return _plugin.parts[part].process_spider_input(response)

    @hook
    def process_spider_output(
        self,
        part: int,
        origin: http.Request,
        response: http.Response | None,
        output: spider_middleware.Output,
    ) -> spider_middleware.Output:
        return _plugin.parts[part].process_spider_output(response, output)

    @hook
    def process_spider_exception(self, part: int, failure: http.Failure) -> bool:
        return _plugin.parts[part].process_spider_exception(failure)


@pipeline.guest
class Pipeline(exports.Pipeline):
    @hook
    def process_item(self, part: int, item: str) -> pipeline.ItemVerdict:
        return _plugin.parts[part].process_item(item)
