"""Imports what most plugins use, so that no start has to compile it."""

from __future__ import annotations

import gc
import importlib
import os
import sys

_MODULES = """
    _strptime abc argparse ast asyncio base64 calendar collections configparser contextlib copy csv dataclasses
    datetime decimal email.utils encodings.ascii encodings.cp1252 encodings.idna encodings.latin_1
    encodings.unicode_escape encodings.utf_8_sig encodings.utf_16 enum fnmatch functools glob gzip hashlib html
    html.parser importlib.resources itertools json locale logging math mimetypes operator pathlib pickle pkgutil
    pprint random re shutil string textwrap time typing unicodedata urllib.parse urllib.request uuid warnings
    xml.etree.ElementTree zoneinfo
    scrapy scrapy.crawler scrapy.downloadermiddlewares.retry scrapy.linkextractors scrapy.loader scrapy.spiders
    scrapy.utils.project scrapy.utils.response itemloaders.processors jmespath w3lib.html w3lib.http w3lib.url
"""


def finish() -> None:
    """The last step of the build."""
    for name in _MODULES.split():
        importlib.import_module(name)
    os.environ.clear()
    sys.path_importer_cache.clear()
    # A collection would otherwise write to every page of the snapshot, and so copy it.
    gc.collect()
    gc.freeze()
