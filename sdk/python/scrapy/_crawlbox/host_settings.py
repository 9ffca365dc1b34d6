"""Hands a spider's settings to the host, and judges those that the host does not have."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from componentize_py_types import Err
from wit_world.imports.crawlbox.plugin_v0_1 import crawl as host
from wit_world.imports.crawlbox.plugin_v0_1.setup import Activation

from crawlbox import crawl
from crawlbox._glue.items import to_json

from ..settings import SETTINGS_PRIORITIES, BaseSettings, Settings
from ..settings.default_settings import ALL, DECISIVE, PACE, PARTS
from .components import turned_off

_OPERATORS = SETTINGS_PRIORITIES["cmdline"]
_ATTRIBUTES = {
    "download_delay": "DOWNLOAD_DELAY",
    "download_maxsize": "DOWNLOAD_MAXSIZE",
    "download_timeout": "DOWNLOAD_TIMEOUT",
    "handle_httpstatus_list": "HTTPERROR_ALLOWED_CODES",
    "http_auth_domain": "HTTPAUTH_DOMAIN",
    "http_pass": "HTTPAUTH_PASS",
    "http_user": "HTTPAUTH_USER",
    "user_agent": "plugins.useragent.spiders-own",
    "max_concurrent_requests": "CONCURRENT_REQUESTS_PER_DOMAIN",
}
# What turns off the host's counterpart of each stock middleware.
_WHEN_OFF: dict[str, tuple[str, Any]] = {
    "downloadermiddlewares.cookies.CookiesMiddleware": ("COOKIES_ENABLED", False),
    "downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": ("DEFAULT_REQUEST_HEADERS", {}),
    "downloadermiddlewares.httpauth.HttpAuthMiddleware": ("HTTPAUTH_USER", None),
    "downloadermiddlewares.redirect.MetaRefreshMiddleware": ("METAREFRESH_ENABLED", False),
    "downloadermiddlewares.redirect.RedirectMiddleware": ("REDIRECT_ENABLED", False),
    "downloadermiddlewares.retry.RetryMiddleware": ("RETRY_ENABLED", False),
    "downloadermiddlewares.robotstxt.RobotsTxtMiddleware": ("ROBOTSTXT_OBEY", False),
    "downloadermiddlewares.useragent.UserAgentMiddleware": ("USER_AGENT", ""),
    "spidermiddlewares.depth.DepthMiddleware": ("DEPTH_LIMIT", 0),
    "spidermiddlewares.httperror.HttpErrorMiddleware": ("HTTPERROR_ALLOW_ALL", True),
    "spidermiddlewares.referer.RefererMiddleware": ("REFERER_ENABLED", False),
    "spidermiddlewares.urllength.UrlLengthMiddleware": ("URLLENGTH_LIMIT", 0),
}
# By the start of the name: settings that cannot change the items, with what does their work here.
_WITHOUT_EFFECT = {
    ("FEEDS", "FEED_URI", "FEED_FORMAT", "FEED_EXPORTERS", "FEED_STOR", "FEED_EXPORT_BATCH"): "give -O FILE",
    ("JOBDIR",): "give --job DIR",
    ("HTTPCACHE_",): "the cache is the operator's to turn on, with -s",
    ("LOG_",): "the log goes to stderr, at the operator's -s LOG_LEVEL",
    (
        *(
            "AUTOTHROTTLE_DEBUG",
            "COMPRESSION_",
            "CONCURRENT_ITEMS",
            "CONCURRENT_REQUESTS_PER_IP",
            "COOKIES_DEBUG",
        ),
        *(
            "DNS",
            "DOWNLOAD_DELAY_JITTER",
            "DOWNLOAD_SLOTS",
            "DOWNLOAD_WARNSIZE",
            "DOWNLOAD_TLS",
            "DOWNLOADER_CLIENT",
        ),
        *(
            "DUPEFILTER_DEBUG",
            "HTTPPROXY_",
            "MEMUSAGE_",
            "REACTOR_",
            "RETRY_EXCEPTIONS",
            "ROBOTSTXT_USER_AGENT",
        ),
        *("ROBOTSTXT_PARSER", "SCHEDULER_", "STATS_", "TELNETCONSOLE_"),
    ): "crawlbox has its own way",
}
_PART_ADVICE = {
    "ADDONS": "list the add-on's pipelines and middlewares in the settings, or --skip it",
    "DOWNLOAD_HANDLERS": "crawlbox downloads by itself and runs no browser; --skip the handler to go without it",
    "SCHEDULER": "use --job DIR or --job redis://..., and --skip the scheduler",
}


def add_operators(settings: Settings) -> None:
    """Lays the operator's `-s` values on top, and shows the host's own User-Agent."""
    settings.set("USER_AGENT", crawl.setting("USER_AGENT", settings["USER_AGENT"]), "default")
    for name in host.operator_settings():
        settings.set(name, crawl.setting(name), "cmdline")


def _is_given(settings: Settings, name: str) -> bool:
    return bool(settings.getpriority(name))


def _plain(value: Any) -> Any:
    return value.copy_to_dict() if isinstance(value, BaseSettings) else value


def _wanted(settings: Settings, spider: Any) -> dict[str, Any]:
    wanted = {name: _plain(settings[name]) for name in DECISIVE | PACE if _is_given(settings, name)}
    for attribute, name in _ATTRIBUTES.items():
        value = getattr(spider, attribute, None)
        if value is not None and not callable(value):
            wanted[name] = value
    if (
        wanted.get("HTTPAUTH_USER")
        and not wanted.get("HTTPAUTH_DOMAIN")
        and getattr(spider, "start_urls", None)
    ):
        wanted["HTTPAUTH_DOMAIN"] = urlsplit(spider.start_urls[0]).hostname
    if settings["REFERRER_POLICY"] in ("scrapy-default", DECISIVE["REFERRER_POLICY"]):
        wanted["REFERRER_POLICY"] = "no-referrer-when-downgrade"
    wanted.update(_WHEN_OFF[path] for path in turned_off(settings) if path in _WHEN_OFF)
    operators = set(host.operator_settings())
    return {name: value for name, value in wanted.items() if value is not None and name not in operators}


def hand_over(
    settings: Settings, spider: Any, activation: Activation, skipped: Any
) -> Iterator[tuple[str, str]]:
    """Gives the name of each setting that stops the start, with the reason. Those without effect are warned of."""
    ignored: dict[str, list[str]] = {}
    for name, value in _wanted(settings, spider).items():
        try:
            activation.set_setting(name, to_json(value))
        except (Err, TypeError, ValueError) as error:
            if name in PACE:
                ignored.setdefault("crawlbox has its own way", []).append(name)
            elif value != DECISIVE.get(name):
                yield name, f"the setting {name} cannot be followed: {getattr(error, 'value', error)}"
    for name, default in PARTS.items():
        value = _plain(settings[name])
        if value != default and not all(map(skipped, _classes_in(name, value))):
            yield (
                name,
                f"the setting {name} is not supported; {_PART_ADVICE.get(name, 'that part is native here, so remove it')}",
            )
    for name in settings:
        if (
            _is_given(settings, name)
            and settings.getpriority(name) != _OPERATORS
            and _plain(settings[name]) != ALL.get(name)
        ):
            for starts, advice in _WITHOUT_EFFECT.items():
                if str(name).startswith(starts):
                    ignored.setdefault(advice, []).append(name)
    for advice, names in ignored.items():
        logging.getLogger().warning("%s: no effect here; %s", ", ".join(names), advice)


def _classes_in(name: str, value: Any) -> list[Any]:
    if not isinstance(value, dict):
        return [value]
    if name == "DOWNLOAD_HANDLERS":
        return [path for path in value.values() if path and not str(path).startswith("scrapy.core.")]
    return list(value) or [name]
