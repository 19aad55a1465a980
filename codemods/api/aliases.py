"""One object has many names: across eras, under `compat.v1`, in `keras` and in `tf.keras`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from codemods.api.signature import Signature
from codemods.api.snapshot import LEGACY, TODAY, Snapshot, Symbol

LIBRARIES = ("tensorflow", "keras")
V1 = "tensorflow.compat.v1"
COMPAT = re.compile(r"^tensorflow(\.compat\.v[12]\b)+")
KERAS = re.compile(r"^(tensorflow(\.compat\.v[12]|\.python)*\.keras|keras(\.src)?)\b")


@cache
def is_tensorflow(name: str) -> bool:
    """Whether the name belongs to TensorFlow or Keras."""
    return name.partition(".")[0] in LIBRARIES


@cache
def is_keras(name: str) -> bool:
    """Whether the name is Keras's, or an alias of something that is."""
    return bool(KERAS.match(name) or KERAS.match(canonical(name)))


@cache
def plain(name: str) -> str:
    """The name without `compat.v1` and the like, and with every Keras spelt `keras`."""
    return COMPAT.sub("tensorflow", KERAS.sub("keras", name))


@cache
def twins(name: str) -> list[str]:
    """The name, then the same path in the namespaces that mirror its own."""
    if KERAS.match(name):
        roots = ["tensorflow.keras", "keras", "tensorflow.python.keras"]
        return list(dict.fromkeys([name, *(KERAS.sub(root, name) for root in roots)]))
    path = plain(name).removeprefix("tensorflow")
    return list(dict.fromkeys([name, f"{V1}{path}", f"tensorflow{path}"]))


def symbols(name: str, snapshots: Iterable[Snapshot] = (*LEGACY, TODAY)) -> Iterator[Symbol]:
    """What the name, or else a twin of it, stands for in each snapshot that has one."""
    if not is_tensorflow(name):
        return
    spellings = twins(name)
    for snapshot in snapshots:
        if symbol := next(filter(None, map(snapshot.get, spellings)), None):
            yield symbol


@cache
def signatures(name: str) -> tuple[Signature, ...]:
    """Those that a function has had in any snapshot."""
    return tuple(symbol.signature for symbol in symbols(name) if symbol.signature)


@cache
def canonical(name: str) -> str:
    """One name for all the aliases of an object, and for its TensorFlow 1 and 2 forms.

    Compare canonical names only with each other: which alias stands for the rest is arbitrary.
    """
    if not is_tensorflow(name) or "." not in name:
        return name
    owner, _, last = name.rpartition(".")
    symbol = next(symbols(name), None)
    if symbol is None or not symbol.names or is_class(owner):
        return plain(f"{canonical(owner)}.{last}")
    # The first step may end in another era, whose aliases differ from the newest one's.
    preferred = _preferred(symbol)
    return _preferred(next((s for s in symbols(preferred) if s.names), symbol))


def _preferred(symbol: Symbol) -> str:
    def rank(name: str) -> tuple[bool, bool, bool, int, str]:
        is_gone = not (TODAY.has(name) or TODAY.has(f"tensorflow.{name}"))
        return ".contrib." in name, not name.startswith("keras"), is_gone, len(name), name

    return min(map(plain, symbol.names), key=rank)


@cache
def is_class(name: str) -> bool:
    return any(symbol.kind == "class" for symbol in symbols(name))


@cache
def is_module(name: str) -> bool:
    return any(symbol.is_module for symbol in symbols(name))


@cache
def lineage(name: str) -> tuple[str, ...]:
    """The canonical names of a class and of the ancestors that it had in any era."""
    bases = (base for symbol in symbols(name) for base in symbol.bases)
    return tuple(dict.fromkeys(map(canonical, [name, *bases])))
