BOT_NAME = "books"
SPIDER_MODULES = ["books.spiders"]
ROBOTSTXT_OBEY = True
USER_AGENT = "books/1"
CURRENCY = "EUR"
LOG_FORMAT = "%(message)s"
FEED_EXPORT_ENCODING = "utf-8"
ITEM_PIPELINES = {"books.pipelines.Convert": 200, "books.pipelines.Ban": 100, "books.pipelines.Off": 300}
DOWNLOADER_MIDDLEWARES = {
    "books.middlewares.Sign": 543,
    "books.middlewares.RetryTeapots": 550,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
}
SPIDER_MIDDLEWARES = {"books.middlewares.Label": 543, "books.middlewares.Rescue": 400}
EXTENSIONS = {"books.middlewares.CountDrops": 0, "scrapy.extensions.telnet.TelnetConsole": None}
