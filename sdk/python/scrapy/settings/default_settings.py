"""Scrapy's defaults, grouped by what crawlbox does with each setting."""

from __future__ import annotations

from typing import Any

# Read by this package.
OWN: dict[str, Any] = {
    "BOT_NAME": "scrapybot",
    "CRAWLSPIDER_FOLLOW_LINKS": True,
    "DOWNLOADER_MIDDLEWARES": {},
    "DUPEFILTER_CLASS": "scrapy.dupefilters.RFPDupeFilter",
    "EXTENSIONS": {},
    "FEED_EXPORT_FIELDS": None,
    "ITEM_PIPELINES": {},
    "NEWSPIDER_MODULE": "",
    "SPIDER_MIDDLEWARES": {},
    "SPIDER_MODULES": [],
    "STICKY_META_KEYS": [],
}

# Given to the host. They can change the items, so one that the host does not take stops the start.
DECISIVE: dict[str, Any] = {
    "AJAXCRAWL_ENABLED": False,
    "CLOSESPIDER_ERRORCOUNT": 0,
    "CLOSESPIDER_ITEMCOUNT": 0,
    "CLOSESPIDER_PAGECOUNT": 0,
    "CLOSESPIDER_PAGECOUNT_NO_ITEM": 0,
    "CLOSESPIDER_TIMEOUT": 0,
    "CLOSESPIDER_TIMEOUT_NO_ITEM": 0,
    "COOKIES_ENABLED": True,
    "DEFAULT_REQUEST_HEADERS": {
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Language": "en",
    },
    "DEPTH_LIMIT": 0,
    "DOWNLOAD_FAIL_ON_DATALOSS": True,
    "DOWNLOAD_MAXSIZE": 1 << 30,
    "HTTPAUTH_DOMAIN": None,
    "HTTPAUTH_PASS": "",
    "HTTPAUTH_USER": "",
    "HTTPERROR_ALLOW_ALL": False,
    "HTTPERROR_ALLOWED_CODES": [],
    "JSONVALIDATION_ENABLED": False,
    "METAREFRESH_ENABLED": True,
    "METAREFRESH_IGNORE_TAGS": ["noscript"],
    "METAREFRESH_MAXDELAY": 100,
    "REDIRECT_ENABLED": True,
    "REDIRECT_HTTP_CODES": [301, 302, 303, 307, 308],
    "REDIRECT_MAX_TIMES": 20,
    "REFERER_ENABLED": True,
    "REFERRER_POLICY": "scrapy.spidermiddlewares.referer.DefaultReferrerPolicy",
    "RETRY_ENABLED": True,
    "RETRY_HTTP_CODES": [408, 429, 500, 502, 503, 504, 522, 524],
    "RETRY_TIMES": 2,
    "ROBOTSTXT_OBEY": False,
    "URLLENGTH_LIMIT": 2083,
    "USER_AGENT": "Scrapy/2.20.0 (+https://scrapy.org)",
}

# Given to the host. They change only pace and order, so one that the host does not take is a warning.
PACE: dict[str, Any] = {
    "AUTOTHROTTLE_ENABLED": False,
    "AUTOTHROTTLE_MAX_DELAY": 60.0,
    "AUTOTHROTTLE_START_DELAY": 5.0,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 1.0,
    "CONCURRENT_REQUESTS": 16,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DEPTH_PRIORITY": 0,
    "DEPTH_STATS_VERBOSE": False,
    "DOWNLOAD_DELAY": 0,
    "DOWNLOAD_TIMEOUT": 180,
    "RANDOMIZE_DOWNLOAD_DELAY": True,
    "REDIRECT_PRIORITY_ADJUST": 2,
    "RETRY_PRIORITY_ADJUST": -1,
}

# Each swaps a part of Scrapy that is native here.
PARTS: dict[str, Any] = {
    "ADDONS": {},
    "DOWNLOAD_HANDLERS": {},
    "DOWNLOADER": "scrapy.core.downloader.Downloader",
    "DOWNLOADER_MIDDLEWARES_BASE": None,
    "ITEM_PROCESSOR": "scrapy.pipelines.ItemPipelineManager",
    "REQUEST_FINGERPRINTER_CLASS": "scrapy.utils.request.RequestFingerprinter",
    "SCHEDULER": "scrapy.core.scheduler.Scheduler",
    "SPIDER_MIDDLEWARES_BASE": None,
}

ALL: dict[str, Any] = (
    OWN | DECISIVE | PACE | PARTS | {"FEEDS": {}, "LOG_LEVEL": "DEBUG", "CONCURRENT_ITEMS": 100}
)
globals().update(ALL)
