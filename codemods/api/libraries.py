"""What became of the libraries round TensorFlow, as `tables/libraries.toml` has it.

A key covers all that is inside it, or with a `*` all that starts so. The longest key decides.

    [libraries]     package = a `Library`
    [broken]        name that fails today = the cause, then what to do; "" if it works after all
    [replaced]      name = today's name for it, or `support.` and its stand-in
    [assumed]       name whose replacement is not quite the same = what the fix assumes
    [deprecated]    replaced name that still works = what it is now
    [native_calls]  name = what does the same as a call of it, given one more argument
    [with_tf_keras] names that still work in a program that takes Keras 2 from tf_keras
    [with_numpy_1]  names that still work where a dependency file holds NumPy below 2
    [last_beside]   name = the last TensorFlow beside which it ran, which dates its users
    [same_as]       name = the part of TensorFlow 1 that it was a copy of
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

from codemods.api.aliases import is_tensorflow, plain
from codemods.api.carried import as_tensorflow, carried
from codemods.api.moves import rows, successor
from codemods.api.snapshot import TODAY


@dataclass(frozen=True)
class Library:
    package: str
    imports: Sequence[str]
    tried: str
    works: str | None = None
    """The releases to ask for beside today's TensorFlow, unless none works."""
    needs: Sequence[str] = ()
    """What it cannot be imported without, and does not install."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """The variables that must be set before it is imported."""
    formerly: Mapping[str, str] = field(default_factory=dict)
    """The releases that go with a release of TensorFlow, and with those before it."""
    moves_whole: bool = False
    """Its parts do not mix with their replacements, which are needed only if one of them fails."""


@cache
def libraries() -> dict[str, Library]:
    return {package: Library(package, **row) for package, row in rows("libraries").items()}


@cache
def library_of(name: str) -> Library | None:
    top = name.partition(".")[0]
    return next((library for library in libraries().values() if top in library.imports), None)


@cache
def _starred(section: str) -> list[str]:
    return [key for key in rows(section) if key.endswith("*")]


def _key(section: str, name: str) -> str:
    """The key that decides for a name, or an empty string."""
    prefixes = accumulate(name.split("."), "{}.{}".format)
    keys = [prefix for prefix in prefixes if prefix in rows(section)]
    keys += [key for key in _starred(section) if name.startswith(key[:-1])]
    return max(keys, key=len, default="")


def row_for(section: str, name: str) -> str | None:
    found: str | None = rows(section).get(_key(section, plain(name)))
    return found


@cache
def failure(name: str) -> tuple[str, str] | None:
    """The part of a library that fails today, and the rest of the message."""
    key = _key("broken", name)
    part = key.rpartition(".")[0] if key.endswith("*") else key
    return (part, rows("broken")[key]) if key and rows("broken")[key] else None


@cache
def replacement(name: str) -> str | None:
    """What takes the place of a library's name. Support code is spelt `support.Name`."""
    if _key("same_as", name) and (piece := carried(name)):
        return f"support.{piece}"
    for form in _public_forms(plain(name)):
        key = _key("replaced", form)
        if key and len(key) >= len(_key("broken", name).removesuffix(".*")):
            new: str = rows("replaced")[key] + form.removeprefix(key)
            if new == name:
                return None
            if not is_tensorflow(new) or _exists(new, may_be_module=form == name):
                return new
    return successor(as_tensorflow(name)) if _key("same_as", name) else None


@cache
def is_replacement(name: str) -> bool:
    return name in rows("replaced").values()


def _public_forms(name: str) -> Iterator[str]:
    """The name, and what it may be called outside the file that defines it."""
    parts = name.split(".")
    yield name
    for kept in () if is_tensorflow(name) else (2, 1):
        yield from (".".join(parts[:kept] + parts[start:]) for start in range(kept + 1, len(parts)))


def _exists(name: str, may_be_module: bool) -> bool:
    """Only a function or a class is found again outside its file."""
    symbol = TODAY.get(name)
    is_found = may_be_module or (symbol is not None and not symbol.is_module)
    return is_found and TODAY.missing_part(name) is None


@cache
def is_lost_library(name: str) -> bool:
    """Whether a name of a library other than TensorFlow fails today."""
    is_gone = replacement(name) and not row_for("deprecated", name) and not _key("same_as", name)
    return bool(is_gone or failure(name))
