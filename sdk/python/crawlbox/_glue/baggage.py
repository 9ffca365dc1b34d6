"""The Python objects that travel with a spider's request.

They are pickled, so that they outlive a trap or a restart and reach other workers. They are also held here, so
that a callback gets the very objects that were sent, and so that those which cannot be pickled arrive too.
"""

from __future__ import annotations

import os
import pickle
from collections import OrderedDict
from itertools import count
from typing import Any

from wit_world.imports.crawlbox.plugin_v0_1 import http

from . import call

type Baggage = dict[str, Any]

_VERSION = b"\x01"
_TOKEN_END = 17
_NO_TOKEN = bytes(16)
# Requests that are dropped never come back for their objects, so the oldest make room, by the size of their pickles.
_MAX_HELD_BYTES = 16 << 20
_LEAST_BYTES = 256
SCALARS = frozenset((str, int, float, bool, type(None)))


class _Hold:
    def __init__(self) -> None:
        self.instance = b""
        self.numbers = count()
        self.picklable: OrderedDict[bytes, tuple[Baggage, int]] = OrderedDict()
        self.size = 0
        self.unpicklable: dict[bytes, tuple[Baggage, str]] = {}
        self.rivals: dict[str, list[bytes]] = {}
        self.answered: set[str] = set()

    def token(self) -> bytes:
        self.instance = self.instance or os.urandom(8)
        return self.instance + next(self.numbers).to_bytes(8)


_hold = _Hold()


def pack(baggage: Baggage, request: http.Request, is_deduped: bool) -> bytes:
    """The spider data of a request."""
    try:
        pickled = pickle.dumps(baggage, 5)
    except Exception:
        return _VERSION + _hold_unpicklable(baggage, request.fingerprint() if is_deduped else "")
    if all(type(part) is dict and SCALARS.issuperset(map(type, part.values())) for part in baggage.values()):
        return _VERSION + _NO_TOKEN + pickled
    token, size = _hold.token(), max(len(pickled), _LEAST_BYTES)
    _hold.picklable[token] = (baggage, size)
    _hold.size += size
    while _hold.size > _MAX_HELD_BYTES:
        _hold.size -= _hold.picklable.popitem(last=False)[1][1]
    return _VERSION + token + pickled


def _hold_unpicklable(baggage: Baggage, fingerprint: str) -> bytes:
    token = _hold.token()
    # Of the requests with one fingerprint only one is ever answered.
    if fingerprint not in _hold.answered:
        _hold.unpicklable[token] = (baggage, fingerprint)
        if fingerprint:
            _hold.rivals.setdefault(fingerprint, []).append(token)
    return token


def unpack(data: bytes) -> Baggage:
    """What `pack` was given, or a copy of it."""
    if data[:1] != _VERSION:
        raise ValueError(
            "the request was made by another spider or another version of crawlbox; start a new job"
        )
    token = data[1:_TOKEN_END]
    if held := _hold.picklable.get(token) or _hold.unpicklable.get(token):
        return held[0]
    if len(data) == _TOKEN_END:
        raise ValueError(
            "the request's callback, meta or cb_kwargs could not be pickled, so they did not outlive the instance"
            " that made it; use methods of the spider as callbacks, and pass values rather than responses or selectors"
        )
    if token[:8] == _hold.instance:
        call.warn_once(
            "so many requests are waiting that the older ones get copies of their meta and cb_kwargs"
        )
    return dict(pickle.loads(data[_TOKEN_END:]))


def release(data: bytes) -> None:
    """Lets go of the objects of a request that has been answered."""
    token = data[1:_TOKEN_END]
    if held := _hold.picklable.pop(token, None):
        _hold.size -= held[1]
    elif (only := _hold.unpicklable.pop(token, None)) and only[1]:
        _hold.answered.add(only[1])
        for rival in _hold.rivals.pop(only[1], ()):
            _hold.unpicklable.pop(rival, None)
