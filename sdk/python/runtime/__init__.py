"""The one component that runs every Python plugin. It is handed the plugin's files when it is opened.

What is imported here is imported once, when the component is built, and is then part of its memory.
"""

from . import files

files.install()

from . import exports, preload  # noqa: E402, F401

preload.finish()
