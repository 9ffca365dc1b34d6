"""A request that submits a form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self
from urllib.parse import urlencode, urljoin, urlsplit

from ...utils.python import to_bytes
from . import Request

type FormData = Mapping[Any, Any] | Iterable[tuple[Any, Any]]

_CONTROLS = "descendant::*[self::input or self::select or self::textarea]"


def _pairs(formdata: FormData | None) -> list[tuple[Any, Any]]:
    return list(formdata.items() if isinstance(formdata, Mapping) else formdata or ())


class FormRequest(Request):
    """Sends `formdata` in the body of a POST, which is the default, or else as the query."""

    def __init__(self, *args: Any, formdata: FormData | None = None, **options: Any) -> None:
        if formdata and options.get("method") is None:
            options["method"] = "POST"
        super().__init__(*args, **options)
        if not formdata:
            return
        encoded = urlencode(
            [
                (to_bytes(name, self.encoding), to_bytes(value, self.encoding))
                for name, values in _pairs(formdata)
                for value in ([values] if isinstance(values, str | bytes) else values)
            ]
        )
        if self.method == "POST":
            self.headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
            self._set_body(encoded)
        else:
            self._set_url(urlsplit(self.url)._replace(query=encoded).geturl())

    @classmethod
    def from_response(
        cls,
        response: Any,
        formname: str | None = None,
        formid: str | None = None,
        formnumber: int = 0,
        formdata: FormData | None = None,
        clickdata: Mapping[str, Any] | None = None,
        dont_click: bool = False,
        formxpath: str | None = None,
        formcss: str | None = None,
        **options: Any,
    ) -> Self:
        """Submits a form of the page as it is filled in, but for `formdata`, where None leaves a field out."""
        form = _find_form(response, formname, formid, formnumber, formxpath, formcss)
        given = _pairs(formdata)
        names = {name for name, _ in given}
        fields = [(name, value) for name, value in _filled_in(form) if name not in names]
        button = None if dont_click else _button(form, clickdata)
        if (
            button is not None
            and "name" in button
            and not (isinstance(formdata, Mapping) and button["name"] in names)
        ):
            fields.append((button["name"], button.get("value", "")))
        fields += [(name, value) for name, value in given if value is not None]
        url = options.pop("url", None)
        action = form.attrib.get("action", "").strip(" \t\n\r\f") if url is None else url
        method = options.pop("method", form.attrib.get("method", "GET"))
        if method is not None:
            method = "POST" if method.upper() == "POST" else "GET"
        options.setdefault("encoding", response.encoding)
        return cls(url=urljoin(response.base_url, action), method=method, formdata=fields, **options)


def _find_form(
    response: Any, name: str | None, id_: str | None, number: int, xpath: str | None, css: str | None
) -> Any:
    forms = response.xpath("//form")
    if not forms:
        raise ValueError(f"No <form> element found in {response}")
    for attribute, wanted in (("name", name), ("id", id_)):
        for form in forms if wanted is not None else ():
            if form.attrib.get(attribute) == wanted:
                return form
    if css is not None or xpath is not None:
        around = (response.xpath(xpath) if css is None else response.css(css))[:1].xpath(
            "ancestor-or-self::form[1]"
        )
        if not around:
            raise ValueError(f"No <form> element found with {css or xpath}")
        return around[0]
    if not -len(forms) <= number < len(forms):
        raise IndexError(f"Form number {number} not found in {response}")
    return forms[number]


def _filled_in(form: Any) -> Iterator[tuple[str, Any]]:
    for control in form.xpath(_CONTROLS):
        attributes, tag = control.attrib, control.xpath("name()").get()
        name, kind = attributes.get("name"), attributes.get("type", "").lower()
        if not name:
            continue
        if tag == "textarea":
            yield name, control.xpath("string()").get()
        elif tag == "select":
            yield name, _chosen(control, "multiple" in attributes)
        elif kind in ("checkbox", "radio"):
            if "checked" in attributes:
                yield name, attributes.get("value") or "on"
        elif kind not in ("submit", "image", "reset"):
            yield name, attributes.get("value", "")


def _chosen(select: Any, is_multiple: bool) -> list[str]:
    options = select.xpath(".//option[@selected]")
    if not is_multiple:
        options = (
            options[-1:] or select.xpath(".//option[not(@disabled)]")[:1] or select.xpath(".//option")[:1]
        )
    return [option.attrib.get("value", (option.root.text or "").strip()) for option in options]


def _button(form: Any, clickdata: Mapping[str, Any] | None) -> dict[str, str] | None:
    """The attributes of the control that is clicked."""
    buttons = form.xpath(
        './/*[self::input[re:test(@type, "^(submit|image)$", "i")]'
        ' or self::button[not(@type) or re:test(@type, "^submit$", "i")]]'
    )
    if not buttons or clickdata is None:
        return dict(buttons.attrib) or None
    controls = form.xpath(_CONTROLS)
    if clickdata.get("nr") is not None and clickdata["nr"] < len(controls):
        return dict(controls[clickdata["nr"]].attrib)
    wanted = {name: str(value) for name, value in clickdata.items()}.items()
    matches = [
        attributes for element in form.xpath(".//*") if wanted <= (attributes := element.attrib).items()
    ]
    if len(matches) != 1:
        raise ValueError(
            f"{len(matches)} elements of the form match the clickdata {clickdata!r}, and one must"
        )
    return dict(matches[0])
