"""Reads a plugin's source for all that would stop it, without running it."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.util import resolve_name
from typing import Any, NamedTuple

from crawlbox._glue import advice
from crawlbox._glue.report import summary

from .stand_ins import Missing

_BARRED_CALLS = (
    *(
        "asyncio.gather",
        "asyncio.run",
        "asyncio.create_task",
        "concurrent.futures.",
        "http.client.HTTP",
        "smtplib.",
    ),
    *(
        "multiprocessing.",
        "requests.",
        "socket.socket",
        "socket.create_connection",
        "sqlite3.connect",
        "subprocess.",
    ),
    *("threading.Thread", "threading.Timer", "urllib.request.urlopen", "urllib.request.urlretrieve"),
)
_WRITING_CALLS = ("os.mkdir", "os.makedirs", "os.remove", "os.rename", "logging.FileHandler")
_BARRED_METHODS = {
    "write_text": advice.FILES,
    "write_bytes": advice.FILES,
    "from_curl": "give the URL, method, headers and body to Request",
    "download": "yield a Request and go on in its callback",
    "download_async": "yield a Request and go on in its callback",
}
_CATCHES_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


class Finding(NamedTuple):
    """One thing that cannot work."""

    text: str
    missing_module: str | None = None
    is_needed: bool = True
    """False for an import that only classes which are not in use need."""


def source_of(module: str) -> str | None:
    """The file of one of the plugin's own modules."""
    base = "/" + module.replace(".", "/")
    return next((path for path in (f"{base}/__init__.py", f"{base}.py") if os.path.isfile(path)), None)


def _is_never_run(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and any(
        word in ast.unparse(node.test) for word in ("__main__", "TYPE_CHECKING")
    )


def _guards_imports(node: ast.AST) -> bool:
    return isinstance(node, ast.Try) and any(
        handler.type is None or not _CATCHES_IMPORT.isdisjoint(_names_in(handler.type))
        for handler in node.handlers
    )


def _names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _live_nodes(
    node: ast.AST, idle: set[ast.AST], is_guarded: bool = False
) -> Iterator[tuple[ast.AST, bool]]:
    """Each node that may run, and whether an ImportError would be caught there."""
    yield node, is_guarded
    body = getattr(node, "body", ()) if _guards_imports(node) else ()
    for child in getattr(node, "orelse", ()) if _is_never_run(node) else ast.iter_child_nodes(node):
        if child not in idle:
            yield from _live_nodes(child, idle, is_guarded or child in body)


class Audit:
    """Follows the imports among the plugin's own modules."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def module(self, name: str, classes_in_use: set[str] | None = None) -> Iterator[Finding]:
        """The findings in a module and in the packages above it."""
        for package in (name.rsplit(".", depth)[0] for depth in range(name.count("."), 0, -1)):
            yield from self.file(source_of(package), package)
        yield from self.file(source_of(name), name, classes_in_use)

    def file(self, path: str | None, name: str, classes_in_use: set[str] | None = None) -> Iterator[Finding]:
        """The findings in a file. With `classes_in_use`, other classes that nothing refers to are passed over."""
        if path is None or path in self._seen:
            return
        self._seen.add(path)
        try:
            with open(path, "rb") as file:
                tree = ast.parse(file.read(), path)
        except SyntaxError as error:
            yield Finding(summary(error))
            return
        classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
        idle: set[ast.AST] = set()
        if classes_in_use is not None:
            wanted = set(classes_in_use)
            for node in reversed(tree.body):
                if not isinstance(node, ast.ClassDef) or node.name in wanted:
                    wanted |= _names_in(node)
            idle = {node for node in classes if node.name not in wanted}
        package = name if path.endswith("/__init__.py") else name.rpartition(".")[0]
        yield from _File(self, path, package, list(_live_nodes(tree, idle)), bool(idle)).findings()


class _File:
    def __init__(
        self, audit: Audit, path: str, package: str, nodes: list[tuple[ast.AST, bool]], has_idle: bool
    ) -> None:
        self._audit, self._path, self._package, self._nodes = audit, path, package, nodes
        self._used = {node.id for node, _ in nodes if isinstance(node, ast.Name)} if has_idle else None
        self._origins: dict[str, str] = {}

    def _finding(self, node: Any, text: str, *more: Any) -> Finding:
        return Finding(f"{text} (at {self._path.lstrip('/')}:{node.lineno})", *more)

    def findings(self) -> Iterator[Finding]:
        for node, is_guarded in self._nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    yield from self._import(node, alias, is_guarded)
        for node, _ in self._nodes:
            if isinstance(node, ast.Call) and (problem := self._call(node)):
                yield self._finding(node, problem)
            elif isinstance(node, ast.ClassDef):
                yield from (
                    self._finding(node, text) for base in node.bases if (text := _lack(self._origin(base)))
                )

    def _import(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, is_guarded: bool
    ) -> Iterator[Finding]:
        module, member = alias.name, None
        bound = alias.asname or alias.name.partition(".")[0]
        if isinstance(node, ast.ImportFrom):
            try:
                module, member = (
                    resolve_name("." * node.level + (node.module or ""), self._package),
                    alias.name,
                )
            except ImportError:
                yield self._finding(
                    node, "a relative import needs the project; run crawlbox where its scrapy.cfg is"
                )
                return
        self._origins[bound] = f"{module}.{member}" if member else module if alias.asname else bound
        top = module.partition(".")[0]
        is_library = top in sys.stdlib_module_names or top in ("scrapy", "parsel", "crawlbox")
        if not is_library and (source_of(top) or os.path.isdir("/" + top)):
            inner = f"{module}.{member}"
            yield from self._audit.module(inner if member and source_of(inner) else module)
            return
        if not is_guarded and (lacking := _lacking(module, member)):
            is_needed = self._used is None or bound in self._used or member == "*"
            yield self._finding(
                node, f"cannot import {lacking[0]}; {advice.for_import(lacking[1])}", module, is_needed
            )

    def _origin(self, node: ast.expr) -> str:
        first, dot, rest = ast.unparse(node).partition(".")
        return self._origins[first] + dot + rest if first in self._origins else ""

    def _call(self, call: ast.Call) -> str | None:
        written, origin = ast.unparse(call.func), self._origin(call.func)
        if written == "open" or origin in ("io.open", "codecs.open", "gzip.open"):
            modes = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
            is_writing = any(
                isinstance(mode, ast.Constant) and set(str(mode.value)) & set("wax+") for mode in modes
            )
            return f"{written}() for writing cannot work; {advice.FILES}" if is_writing else None
        if origin in _WRITING_CALLS:
            return f"{origin}() cannot work; {advice.FILES}"
        if (
            origin.startswith(_BARRED_CALLS)
            and origin.partition(".")[0] in sys.modules
            and ":memory:" not in ast.unparse(call)
        ):
            return f"{origin}() cannot work; {advice.for_use(origin)}"
        method = written.rpartition(".")[2]
        if (
            method in _BARRED_METHODS
            and "." in written
            and ("download" not in method or ".engine." in written)
        ):
            return f"{method}() cannot work; {_BARRED_METHODS[method]}"
        return _lack(origin)


def _lacking(module: str, member: str | None) -> tuple[str, str] | None:
    """What an import from a library asks for in vain, and the module that is to blame."""
    try:
        found = import_module(module)
        if member and member != "*" and not hasattr(found, member):
            module = f"{module}.{member}"
            import_module(module)
    except ImportError as error:
        return module, error.name or module
    except Exception:
        return module, module
    return None


def _lack(origin: str) -> str | None:
    module, _, name = origin.rpartition(".")
    value: Any = (
        getattr(sys.modules.get(module), name, None) if module.startswith(("scrapy", "twisted")) else None
    )
    return vars(value).get("problem") if isinstance(value, type) and issubclass(value, Missing) else None
