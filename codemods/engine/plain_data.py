"""Dataclasses as JSON and back. Their annotations say what to build, and the data never does."""

import json
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
annotations_of = cache(get_type_hints)


def dumps(value: object) -> bytes:
    return json.dumps(value, default=_plain).encode()


def loads(kind: type[T], data: bytes) -> T:
    """Raises ValueError for data of any other shape."""
    try:
        return cast(T, _built(kind, json.loads(data)))
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(error) from None


def _plain(value: Any) -> object:
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, Enum):
        return value.value
    return str(value) if isinstance(value, Path) else list(value)


def _built(kind: Any, data: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if type(data) is kind or (origin is Literal and data in parts):
        return data
    if origin in (Union, UnionType):
        for part in parts:
            with suppress(ValueError, TypeError):
                return _built(part, data)
    elif origin is dict:
        return {_built(parts[0], key): _built(parts[1], item) for key, item in data.items()}
    elif isinstance(data, list):
        return _built_from_list(kind, data)
    elif kind is Path or issubclass(kind, Enum):
        return kind(data)
    raise ValueError(f"{data!r} is no {kind}")


def _built_from_list(kind: Any, items: list[Any]) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is tuple and ... not in parts:
        return tuple(_built(*pair) for pair in zip(parts, items, strict=True))
    if origin in (list, tuple, set, frozenset):
        return origin(_built(parts[0], item) for item in items)
    names = getattr(kind, "_fields", None) or [field.name for field in fields(kind)]
    types, pairs = annotations_of(kind), zip(names, items, strict=True)
    return kind(**{name: _built(types[name], item) for name, item in pairs})
