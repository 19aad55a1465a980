"""Dataclasses as JSON and back. Their annotations say what to build, and the data never does."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
Builder = Callable[[Any], Any]
RUN = 500
MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
"""What data of any other shape raises."""


def dumps(value: object) -> bytes:
    text = json.dumps(value, default=_plain, check_circular=False, separators=(",", ":"))
    return text.encode()


def pieces(value: object) -> Iterator[bytes]:
    """What `dumps` gives, a little at a time, since the whole would double the memory in use."""
    items: Iterable[Iterable[bytes]]
    if is_dataclass(value):
        items = map(pieces, cast(list[object], _plain(value)))
    elif type(value) is list and value:
        items = ([dumps(value[at : at + RUN])[1:-1]] for at in range(0, len(value), RUN))
    else:
        yield dumps(value)
        return
    for place, item in enumerate(items):
        yield b"," if place else b"["
        yield from item
    yield b"]"


def loads(kind: type[T], data: bytes) -> T:
    return cast(T, _builder(cast(Any, kind))(json.loads(data)))


@cache
def result_of(function: Callable[..., Any]) -> Builder:
    return _builder(get_type_hints(function)["return"])


def _plain(value: object) -> object:
    return _flattener(cast(Any, type(value)))(value)


@cache
def _flattener(kind: type) -> Builder:
    if is_dataclass(kind):
        names = [field.name for field in fields(kind)]
        return lambda value: [getattr(value, name) for name in names]
    return (
        attrgetter("value") if issubclass(kind, Enum) else str if issubclass(kind, Path) else list
    )


@cache
def _builder(kind: Any) -> Builder:
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda data: data
    if kind is Path:
        return lru_cache(maxsize=None)(Path)
    if origin is Literal:
        return {part: part for part in parts}.__getitem__
    if origin in (Union, UnionType):
        return _any_of([_builder(part) for part in parts if part is not type(None)], parts)
    if origin is tuple and ... not in parts:
        return _record(lambda *items: items, parts)
    if origin in (list, tuple, set, frozenset):
        return _collection(origin, parts[0])
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        return _record(cast(Any, kind), tuple(get_type_hints(kind).values()))
    return cast(Builder, kind) if issubclass(kind, Enum) else _exactly(kind)


def _exactly(kind: type) -> Builder:
    def build(data: Any) -> Any:
        if type(data) is not kind:
            raise TypeError(kind)
        return data

    return build


def _any_of(builders: list[Builder], parts: tuple[Any, ...]) -> Builder:
    *others, last = builders
    is_optional = type(None) in parts

    def build(data: Any) -> Any:
        if data is None and is_optional:
            return None
        for other in others:
            with suppress(*MISSHAPEN):
                return other(data)
        return last(data)

    return build


def _collection(make: Any, kind: Any) -> Builder:
    item, listed = _builder(kind), _exactly(list)
    if kind is Any:
        return lambda data: make(listed(data))
    if kind in (str, int):
        return lambda data: make(listed(data) if {*map(type, data)} <= {kind} else map(item, data))
    return lambda data: make(map(item, listed(data)))


def _record(make: Callable[..., Any], kinds: tuple[Any, ...]) -> Builder:
    parts = list(map(_builder, kinds))
    return lambda data: make(*[part(item) for part, item in zip(parts, data, strict=True)])
