"""A read-only file system in memory: the libraries, from the snapshot, and the plugin's files, from the host.

The importer, `open`, `os` and `pathlib` all see it. Other paths go to WASI, which has only what was granted.
"""

from __future__ import annotations

import builtins
import errno
import io
import os
import posixpath
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any, Self

from wit_world.imports.crawlbox.plugin_v0_1 import assets

STANDARD_LIBRARY = "/python"
# Where componentize-py mounts the SDK and the libraries that come with it.
BUNDLED = ("/0", "/1")
_LEFT_OUT = frozenset(
    (
        "__pycache__",
        "ensurepip",
        "idlelib",
        "pydoc_data",
        "site-packages",
        "test",
        "tkinter",
        "turtledemo",
        "venv",
    )
)

_compressed: dict[str, bytes] = {}
_assets: set[str] = set()
_folders: dict[str, set[str]] = {}
_real_open, _real_stat, _real_listdir, _real_scandir = io.open, os.stat, os.listdir, os.scandir
_real_access = os.access


def _add(path: str) -> None:
    while path != "/":
        path, name = posixpath.split(path)
        is_known = path in _folders
        _folders.setdefault(path, set()).add(name)
        if is_known:
            return


def mount_assets() -> None:
    """Makes the plugin's files appear below `/`, which is also the current folder."""
    for name in assets.names():
        _assets.add("/" + name)
        _add("/" + name)


def _full(path: Any) -> str:
    if isinstance(path, int):
        return ""
    return "/" + posixpath.normpath(posixpath.join("/", os.fsdecode(path))).lstrip("/")


def _read(path: str) -> bytes | None:
    if path in _compressed:
        return zlib.decompress(_compressed[path])
    return assets.read(path[1:]) if path in _assets else None


def _refuse_writing(path: Any, *_: Any, **__: Any) -> Any:
    from crawlbox._glue.advice import FILES

    raise PermissionError(errno.EACCES, FILES, path)


def _open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    if not isinstance(file, int) and not set(mode).isdisjoint("wax+"):
        _refuse_writing(file)
    if "b" not in mode and encoding in (None, "locale"):
        encoding = "utf-8"
    data = _read(_full(file))
    if data is None:
        try:
            return _real_open(file, mode, buffering, encoding, errors, newline, closefd, opener)
        except FileNotFoundError:
            cure = (
                "no such file in the sandbox; it has the project's packages, --with DIR and --grant files=DIR"
            )
            raise FileNotFoundError(errno.ENOENT, cure, file) from None
    stream = io.BytesIO(data)
    stream.name = os.fspath(file)
    return stream if "b" in mode else io.TextIOWrapper(stream, encoding, errors, newline)


def _open_code(path: str) -> Any:
    data = _read(_full(path))
    return _real_open(path, "rb") if data is None else io.BytesIO(data)


def _is_file(path: str) -> bool:
    return path in _compressed or path in _assets


class _Stat:
    """As `os.stat_result`, but it reads a file only if its size is wanted."""

    st_ino = st_dev = st_uid = st_gid = st_atime = st_mtime = st_ctime = st_atime_ns = st_mtime_ns = (
        st_ctime_ns
    ) = 0
    st_nlink = 1

    def __init__(self, path: str) -> None:
        self._path = path
        self.st_mode = stat.S_IFDIR | 0o555 if path in _folders else stat.S_IFREG | 0o444

    @property
    def st_size(self) -> int:
        return len(_read(self._path) or b"")


def _stat(path: Any, **options: Any) -> Any:
    full = _full(path)
    return _Stat(full) if full in _folders or _is_file(full) else _real_stat(path, **options)


def _lstat(path: Any, **options: Any) -> Any:
    return _stat(path, follow_symlinks=False, **options)


def _access(path: Any, mode: int, **options: Any) -> bool:
    full = _full(path)
    return not mode & os.W_OK if full in _folders or _is_file(full) else _real_access(path, mode, **options)


def _listdir(path: Any = ".") -> list[str]:
    full = _full(path)
    if full not in _folders:
        return _real_listdir(path)
    try:
        granted = _real_listdir(path)
    except OSError:
        granted = []
    names = _folders[full].union(granted)
    return sorted(names - {"0", "1", "python", ".manifest"} if full == "/" else names)


class _Entry:
    """As `os.DirEntry`."""

    def __init__(self, folder: Any, name: str) -> None:
        self.name = name
        self.path = posixpath.join(folder, name)

    def __fspath__(self) -> str:
        return str(self.path)

    def stat(self, *, follow_symlinks: bool = True) -> Any:
        return _stat(self.path)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return posixpath.isdir(self.path)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return posixpath.isfile(self.path)

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink


class _Scan:
    """As what `os.scandir` gives."""

    def __init__(self, path: Any) -> None:
        self._entries = (_Entry(path, name) for name in _listdir(path))

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def close(self, *_: object) -> None:
        self._entries.close()

    __exit__ = close


def _scandir(path: Any = ".") -> Any:
    return _Scan(path) if _full(path) in _folders else _real_scandir(path)


def install() -> None:
    """Takes the libraries into memory and stands in for the functions that reach files."""
    for root in (STANDARD_LIBRARY, *BUNDLED):
        for folder, inner, names in os.walk(root):
            inner[:] = (name for name in inner if name not in _LEFT_OUT and not name.startswith("config-"))
            for path in (f"{folder}/{name}" for name in names):
                with _real_open(path, "rb") as file:
                    _compressed[path] = zlib.compress(file.read())
                _add(path)
    sys.dont_write_bytecode = True
    system: dict[str, Callable[..., Any]] = {
        "stat": _stat,
        "lstat": _lstat,
        "access": _access,
        "listdir": _listdir,
    }
    system |= {"scandir": _scandir, "mkdir": _refuse_writing}
    for module in (os, sys.modules["posix"]):
        vars(module).update(system)
    for module in (io, sys.modules["_io"]):
        vars(module).update(open=_open, open_code=_open_code)
    vars(builtins).update(open=_open)
    if "tokenize" in sys.modules:
        vars(sys.modules["tokenize"]).update(_builtin_open=_open)
