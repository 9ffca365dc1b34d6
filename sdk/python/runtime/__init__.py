"""The one component that runs every Python plugin. It is handed the plugin's files when it is opened.

What is imported here is imported once, when the component is built, and is then part of its memory.
"""

from . import files

files.install()

from . import preload  # noqa: E402
from .exports import DownloaderMiddleware, Lifecycle, Pipeline, Spider, SpiderMiddleware  # noqa: E402

__all__ = ["DownloaderMiddleware", "Lifecycle", "Pipeline", "Spider", "SpiderMiddleware"]

preload.finish()
