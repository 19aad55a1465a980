"""Where the parts of a valid JSON text lie, so that one can be changed and the rest kept."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

DECODER = json.JSONDecoder(strict=False)
BETWEEN = re.compile(r"[\s,:]*")


class Span(NamedTuple):
    start: int
    end: int


def parts(text: str, start: int) -> Iterator[Span]:
    """The items of the array at `start`, or the alternating keys and values of the object."""
    at = start + 1
    while text[(at := BETWEEN.match(text, at).end())] not in "]}":  # type: ignore[union-attr]
        end = DECODER.raw_decode(text, at)[1]
        yield Span(at, end)
        at = end


def fields(text: str, start: int) -> dict[str, Span]:
    spans = list(parts(text, start))
    return {value_at(text, key): value for key, value in zip(spans[::2], spans[1::2], strict=True)}


def value_at(text: str, span: Span) -> Any:
    return DECODER.raw_decode(text, span.start)[0]
