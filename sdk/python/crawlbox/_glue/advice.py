"""What to use in place of something that the sandbox lacks."""

from __future__ import annotations

_REQUESTS = "a plugin has no sockets; yield a Request and go on in its callback"
_SELECTORS = "it needs native code; use response.css, response.xpath or Selector(text=...)"
_BROWSER = "crawlbox runs no browser; request the JSON or HTML that the page's scripts load"
_STORAGE = "a plugin cannot reach a database; write a feed with -O and load that, and --skip the pipeline"
_TABLES = "it needs native code; yield plain items, or use the csv module, and work on the feed afterwards"
_ALONE = (
    "a plugin has one thread, no event loop and no processes; yield requests, which crawlbox runs at once"
)
_JOBS = "use --job redis://... with a plain Spider"
_NATIVE = "it needs native code, which the sandbox's Python lacks"
_SCRAPY = "crawlbox's own scrapy package lacks it; docs/scrapy.md lists what there is"
FILES = "a plugin cannot write files; yield items and give -O FILE, and --skip a pipeline that writes its own"

_BY_MODULE = {
    module: advice
    for modules, advice in (
        (
            "requests httpx aiohttp urllib3 curl_cffi cloudscraper socket http urllib smtplib ftplib ssl _ssl",
            _REQUESTS,
        ),
        ("lxml cssselect pyquery selectolax frostwork", _SELECTORS),
        ("selenium playwright pyppeteer scrapy_playwright scrapy_selenium scrapy_splash", _BROWSER),
        (
            "pymongo pymysql MySQLdb mysql psycopg psycopg2 sqlalchemy redis elasticsearch boto3 sqlite3 django",
            _STORAGE,
        ),
        ("pandas numpy", _TABLES),
        ("twisted asyncio threading concurrent multiprocessing _multiprocessing subprocess", _ALONE),
        ("scrapy_redis", _JOBS),
        ("PIL _bz2 _lzma _ctypes _zstd cryptography Crypto", _NATIVE),
        ("ujson orjson", "it needs native code; use json"),
        ("regex", "it needs native code; use re"),
        ("scrapy parsel", _SCRAPY),
    )
    for module in modules.split()
}
_PACKAGES = {
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
    "yaml": "PyYAML",
    "dotenv": "python-dotenv",
}


def for_use(module: str) -> str | None:
    """For a module that is there but cannot do its work."""
    top = module.partition(".")[0]
    return (
        None
        if top in ("scrapy", "parsel") or module.startswith(("urllib.parse", "http.cookie"))
        else _BY_MODULE.get(top)
    )


def for_import(module: str) -> str:
    """For a module that is missing, or lacks a name."""
    top = module.partition(".")[0]
    package = _PACKAGES.get(top, top.replace("_", "-"))
    return (
        _BY_MODULE.get(top)
        or f"if it is pure Python, add --with {package}, or --with DIR for a folder that holds it"
    )
