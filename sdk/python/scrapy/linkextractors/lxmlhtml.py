"""The link extractor."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from componentize_py_types import Err
from w3lib.url import canonicalize_url
from wit_world.imports.crawlbox.plugin_v0_1 import links as host

from .._crawlbox.urls import join, safe_url
from ..link import Link
from ..utils.misc import arg_to_iter, rel_has_nofollow
from ..utils.python import unique
from ..utils.url import url_is_from_any_domain

IGNORED_EXTENSIONS = """
    3gp 7z 7zip aac ai aiff apk asf asx au avi bat bin bmp bz2 cdr cpl css dmg doc docb docm docx dotm dotx drw dxf
    eps exe flv gif hta ico iso jar jpeg jpg js m4a m4v mid mng mov mp3 mp4 mpg msi msp odg odp ods odt ogg pct pdf
    png potm potx pps ppt pptm pptx ps psp pst py qt ra rar rb rm rss sh svg swf tar tar.gz tif tiff wav webm webp
    wma wmv xls xlsm xlsx xltm xltx xz zip
""".split()  # noqa: SIM905
# Patterns of these parts mean the same to Python and to the host, on a URL, which is ASCII.
_is_portable = re.compile(
    r"(?:[^\\\[{(]|\\[dDwWsSb./?&=+*()\[\]$^|_%:#-]|\{\d+(?:,\d*)?\}|\((?!\?)|\(\?(?::|P<)|\[\^?(?:[^\\\[\]&~]|\\[dws./?-])+\])*"
).fullmatch


def _patterns(value: Any) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in arg_to_iter(value)]


def _name_test(names: set[str], denied: set[str]) -> str:
    def any_of(choices: set[str]) -> str:
        return " or ".join(f"local-name()={json.dumps(name)}" for name in sorted(choices)) or "false()"

    return f"*[{'true()' if '*' in names else any_of(names)}][not({any_of(denied)})]"


def _unique(links: Iterable[Link]) -> list[Link]:
    return unique(links, lambda link: link.url)


class LxmlLinkExtractor:
    """The links in the chosen attributes of the chosen elements that pass all filters."""

    def __init__(
        self,
        allow: Any = (),
        deny: Any = (),
        allow_domains: Any = (),
        deny_domains: Any = (),
        restrict_xpaths: Any = (),
        tags: Any = ("a", "area"),
        attrs: Any = ("href",),
        canonicalize: bool = False,
        unique: bool = True,
        process_value: Callable[[str], str | None] | None = None,
        deny_extensions: Any = None,
        restrict_css: Any = (),
        strip: bool = True,
        restrict_text: Any = None,
        deny_tags: Any = (),
        deny_attrs: Any = (),
        schemes: Any = None,
    ) -> None:
        self.allow_res, self.deny_res, self.restrict_text = (
            _patterns(allow),
            _patterns(deny),
            _patterns(restrict_text),
        )
        self.allow_domains, self.deny_domains = (
            set(arg_to_iter(allow_domains)),
            set(arg_to_iter(deny_domains)),
        )
        self.restrict_xpaths, self.restrict_css = (
            tuple(arg_to_iter(restrict_xpaths)),
            tuple(arg_to_iter(restrict_css)),
        )
        extensions = IGNORED_EXTENSIONS if deny_extensions is None else arg_to_iter(deny_extensions)
        self.deny_extensions = {f".{extension}" for extension in extensions}
        self.schemes = {"http", "https"} if schemes is None else set(arg_to_iter(schemes))
        self.canonicalize = canonicalize
        self._unique, self._strip, self._process_value = unique, strip, process_value
        self._tags, self._attrs = set(arg_to_iter(tags)), set(arg_to_iter(attrs))
        self._deny_tags, self._deny_attrs = set(arg_to_iter(deny_tags)), set(arg_to_iter(deny_attrs))

    def _host_filter(self) -> str | None:
        """The same filter in the host's terms, if there is one."""
        patterns = self.allow_res + self.deny_res
        is_ordinary = (
            self._tags == {"a", "area"} and self._attrs == {"href"} and self.schemes == {"http", "https"}
        )
        needs_python = self._process_value or self.canonicalize or self.restrict_text or not self._strip
        if (
            needs_python
            or not is_ordinary
            or self._deny_tags
            or self._deny_attrs
            or any(pattern.flags != re.UNICODE or not _is_portable(pattern.pattern) for pattern in patterns)
        ):
            return None
        keys = {
            "allow": [pattern.pattern for pattern in self.allow_res],
            "deny": [pattern.pattern for pattern in self.deny_res],
            "allow-domains": sorted(self.allow_domains),
            "deny-domains": sorted(self.deny_domains),
            "deny-extensions": sorted(extension[1:] for extension in self.deny_extensions),
            "within": [f"({xpath})" for xpath in self.restrict_xpaths] + list(self.restrict_css),
            "any-host": True,
            "scrapy": True,
        }
        try:
            host.check_filter(text := json.dumps(keys))
        except Err:
            return None
        return text

    def matches(self, url: str) -> bool:
        """Whether the patterns and domains let a URL pass."""
        return (
            (not self.allow_res or any(pattern.search(url) for pattern in self.allow_res))
            and not (self.deny_res and any(pattern.search(url) for pattern in self.deny_res))
            and (not self.allow_domains or url_is_from_any_domain(url, self.allow_domains))
            and not (self.deny_domains and url_is_from_any_domain(url, self.deny_domains))
        )

    def _link_allowed(self, link: Link) -> bool:
        if (self.schemes and link.url.partition(":")[0] not in self.schemes) or not self.matches(link.url):
            return False
        name = urlsplit(link.url.partition("#")[0]).path.rpartition("/")[2].partition(";")[0].lower()
        if any(name[at:] in self.deny_extensions for at, character in enumerate(name) if character == "."):
            return False
        return not self.restrict_text or any(pattern.search(link.text) for pattern in self.restrict_text)

    def _values(self, scope: Any) -> Iterator[tuple[str, str, str]]:
        """Each attribute's value with the text and the `rel` of its element."""
        attribute = "@" + _name_test(self._attrs, self._deny_attrs)
        elements = f"descendant-or-self::{_name_test(self._tags, self._deny_tags)}[{attribute}]"
        tree = scope._tree
        if tree is None:
            raise ValueError("restrict_xpaths and restrict_css must select elements, not text or attributes")
        nodes = tree.nodes(elements, scope._node)
        counts = (
            [1] * len(nodes)
            if len(self._attrs) == 1 and "*" not in self._attrs
            else tree.each(nodes, f"count({attribute})")
        )
        values = iter(tree.each(nodes, attribute))
        for count, text, rel in zip(
            counts, tree.each(nodes, "string()"), tree.each(nodes, "string(@rel)"), strict=True
        ):
            for _ in range(int(float(count))):
                yield next(values), text, rel

    def _links(self, response: Any, scope: Any) -> Iterator[Link]:
        for value, text, rel in self._values(scope):
            try:
                url: str | None = join(response.base_url, value.strip(" \t\n\r\f") if self._strip else value)
            except ValueError:
                continue
            if self._process_value:
                url = self._process_value(url or "")
            if url is None:
                continue
            try:
                url = safe_url(url, response.encoding)
            except ValueError:
                continue
            yield Link(join(response.url, url), text, nofollow=rel_has_nofollow(rel))

    def extract_links(self, response: Any) -> list[Link]:
        """The links in the order of the page."""
        scopes = [scope for xpath in self.restrict_xpaths for scope in response.xpath(xpath)]
        scopes += [scope for css in self.restrict_css for scope in response.css(css)]
        links: list[Link] = []
        for scope in scopes if self.restrict_xpaths or self.restrict_css else [response.selector]:
            found = self._links(response, scope)
            links += filter(self._link_allowed, _unique(found) if self._unique else found)
        if self.canonicalize:
            for link in links:
                link.url = canonicalize_url(link.url)
        return _unique(links) if self._unique else links
