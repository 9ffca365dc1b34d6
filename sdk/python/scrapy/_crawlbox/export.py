"""Items as Scrapy's exporters see them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter

from crawlbox import Request
from crawlbox.response import BaseResponse

from ..item import Item


def _serialized(values: Mapping[str, Any], fields: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    return {
        name: field["serializer"](values[name]) if "serializer" in field else values[name]
        for name, field in fields.items()
        if name in values
    }


def chosen(item: Any, names: Mapping[str, str]) -> Any:
    """Those of an item's fields that FEED_EXPORT_FIELDS lists, in its order and under its names."""
    fields = item if isinstance(item, dict) else exported(item)
    return (
        item if fields is None else {shown: fields[name] for name, shown in names.items() if name in fields}
    )


def exported(value: object) -> Any:
    """An item's fields in the order of their declaration and after their serializers. None for what is no item."""
    if isinstance(value, Item):
        fields = _serialized(value._values, value.fields)
        return fields if len(fields) == len(value._values) else value._values | fields
    if isinstance(value, Request):
        return f"<{type(value).__name__} {value.method} {value.url}>"
    if isinstance(value, BaseResponse):
        return f"<{type(value).__name__} {value.status} {value.url}>"
    if not isinstance(value, dict) and ItemAdapter.is_item(value):
        adapter = ItemAdapter(value)
        return _serialized(adapter, {name: adapter.get_field_meta(name) for name in adapter})
    return None
