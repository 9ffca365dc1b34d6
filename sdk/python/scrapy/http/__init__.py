"""Requests and responses."""

from crawlbox import Headers

from .request import Request
from .request.form import FormRequest
from .request.json_request import JsonRequest
from .response import HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse

__all__ = [
    "FormRequest",
    "Headers",
    "HtmlResponse",
    "JsonRequest",
    "JsonResponse",
    "Request",
    "Response",
    "TextResponse",
    "XmlResponse",
]
