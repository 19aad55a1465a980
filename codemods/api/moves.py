"""Where a name that today lacks has gone, and what a keyword is now called.

Most moves are derived from the snapshots: two names that were one object stay one object. The files
in `tables/` hold the rest, by topic. Their keys are written without `compat.v1` and with every
Keras as `keras`, and a row for a module covers all that is inside it.

    [moved]          old name = new name
    [flattened]      package whose inner modules are gone = the public modules that hold their names
    [leaked]         name that Keras's modules held only since they imported it = what it is
    [supported]      name that is gone = its stand-in in `support/`
    [not_the_same]   name whose surviving alias behaves differently = what to do
    [advice]         name that is gone = what to do
    [[keywords]]     functions, with any of
                       changes: old = new, or old = "" if it can simply go
                       advice: keyword that is gone = what to do
                       accepted: keywords that still work, although no signature shows it
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from codemods.api.aliases import KERAS, V1, canonical, is_class, lineage, plain, symbols
from codemods.api.snapshot import LEGACY, PRIVATE, TF1_15, TODAY, Snapshot

T = TypeVar("T")
TABLES = Path(__file__).with_name("tables")
HIDDEN_OP = re.compile(r"(tensorflow\.python\.ops\.gen_\w+\.)_([a-z]\w*)")
PRIVATE_KERAS = re.compile(r"tensorflow\.python\.keras\b(?!.*\.legacy_)")


@cache
def _tables() -> list[dict[str, Any]]:
    paths = sorted(TABLES.glob("*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]


@cache
def rows(section: str) -> dict[str, Any]:
    """One section of all the tables together."""
    return {key: row for table in _tables() for key, row in table.get(section, {}).items()}


def longest_match(table: dict[str, T], name: str) -> tuple[T, str] | None:
    """The row for a name or for the closest module above it, and the rest of the name."""
    parts = plain(name).split(".")
    for size in range(len(parts), 0, -1):
        if (key := ".".join(parts[:size])) in table:
            return table[key], "".join(f".{part}" for part in parts[size:])
    return None


@cache
def successor(name: str) -> str | None:
    """Today's name for the same object, in the same Keras namespace where that has it."""
    if longest_match(rows("not_the_same"), name):
        return None
    ways = (_listed, _surviving_alias, _flattened, _leaked, _unhidden)
    return next(filter(None, (way(name) for way in ways)), None)


def _listed(name: str) -> str | None:
    row = longest_match(rows("moved"), name)
    if row is None:
        return None
    return _in_todays_keras("".join(row), like=name) if KERAS.match(row[0]) else "".join(row)


def _surviving_alias(name: str) -> str | None:
    owner, _, last = name.rpartition(".")
    if is_class(owner):
        moved = successor(owner)
        return f"{moved}.{last}" if moved and not TODAY.missing_part(f"{moved}.{last}") else None
    if not any(symbols(name, LEGACY)):
        return None
    if KERAS.match(canonical(name)) and not TODAY.has(_in_v1(name)):
        former = [alias for symbol in symbols(name, LEGACY) for alias in symbol.names]
        found = [_in_todays_keras(alias, like=name) for alias in [name, *former]]
    else:
        former = [alias for symbol in symbols(name, reversed(LEGACY)) for alias in symbol.names]
        found = [_native_if_same(_in_v1(alias)) for alias in [name, *former]]

    def unfamiliarity(new: str) -> tuple[bool, bool]:
        return not new.endswith(f".{last}"), re.fullmatch(r"keras\.\w+", plain(new)) is not None

    return min(filter(None, found), key=unfamiliarity, default=None)


def _flattened(name: str) -> str | None:
    """A deep path from a release that no snapshot shows, such as `keras.engine.topology.Layer`."""
    row = longest_match(rows("flattened"), name)
    if row is None or not row[1] or "legacy" in name:
        return None
    last = name.rpartition(".")[2]
    public = (f"{module}.{last}" for module in row[0] if any(symbols(f"{module}.{last}", LEGACY)))
    return next(filter(None, (_in_todays_keras(new, like=name) for new in public)), None)


def _leaked(name: str) -> str | None:
    leaked: str | None = rows("leaked").get(name.rpartition(".")[2])
    is_keras2 = KERAS.match(name) and any(symbols(name, LEGACY))
    if not leaked or not (is_keras2 or longest_match(rows("flattened"), name)):
        return None
    return _in_todays_keras(leaked, like=name) if KERAS.match(leaked) else leaked


def _unhidden(name: str) -> str | None:
    """The wrappers of some ops had a leading underscore in early releases."""
    if hidden := HIDDEN_OP.fullmatch(name):
        new = "".join(hidden.groups())
        return new if TODAY.missing_part(name) and not TODAY.missing_part(new) else None
    return None


def stand_in(name: str) -> str | None:
    """The name of the support code that does what a removed helper did."""
    table: dict[str, str] = rows("supported")
    return table.get(plain(name))


@cache
def is_other_keras(name: str) -> bool:
    """Whether a name is part of TensorFlow's private Keras 2, which does not mix with today's.

    Its plain helper functions still do their job.
    """
    if not PRIVATE_KERAS.match(name):
        return False
    path = plain(name)
    is_object = re.match(r"keras\.(layers|engine|optimizer\w*|callbacks\w*)\b.*\.[A-Z]", path)
    return bool(successor(name) or is_object or path.startswith("keras.backend."))


@cache
def current_name(name: str) -> str:
    """The name as it is, unless it has moved."""
    exists = TODAY.get(name) or (PRIVATE.match(name) and not TODAY.missing_part(name))
    return name if exists and not is_other_keras(name) else successor(name) or name


def members_of(cls: str, snapshot: Snapshot) -> set[str]:
    owners = {name for s in symbols(cls, [snapshot]) for name in [*s.names[:1], *s.bases]}
    return {member for owner in owners for member in snapshot.members(owner)}


def lost_members(cls: str) -> set[str]:
    """The attributes that a class had in some era, and lacks today."""
    return {name for old in LEGACY for name in members_of(cls, old)} - members_of(cls, TODAY)


def _in_v1(name: str) -> str:
    is_core = plain(name).startswith("tensorflow.") and not PRIVATE.match(name)
    return V1 + plain(name).removeprefix("tensorflow") if is_core else ""


def _native_if_same(name: str) -> str | None:
    """A `compat.v1` name, or a native one if that is the very same object."""
    symbol = TODAY.get(name) if name and TODAY.has(name) else None
    if symbol is None:
        return None
    native = [alias for alias in symbol.names if ".compat." not in alias]
    # `where_v2` is today's `where`, which in TensorFlow 1 code would be taken for the old one.
    if old := TF1_15.get(name):
        native = [alias for alias in native if TF1_15.get(alias) in (None, old)]
    return min(native, key=lambda alias: (".experimental." in alias, len(alias)), default=name)


def _in_todays_keras(name: str, like: str) -> str | None:
    if not KERAS.match(name):
        return None
    roots = ["keras", "tensorflow.keras"][:: 1 if like.startswith("keras") else -1]
    return next(filter(TODAY.has, (KERAS.sub(root, name) for root in roots)), None)


def advice(name: str) -> str | None:
    """What to do about a name that is gone, where more can be said than that."""
    tips = rows("not_the_same") | rows("advice")
    row = longest_match(tips, name) or longest_match(tips, canonical(name))
    return row[0] if row else None


@cache
def rejects_keyword(callee: str, keyword: str) -> bool:
    """Whether today's function refuses or ignores a keyword."""
    symbol = TODAY.get(callee)
    signature = symbol.signature if symbol else None
    if signature is None or signature.names(keyword):
        return False
    if keyword in _keyword_column(callee, "accepted"):
        return False
    if keyword in keyword_changes(callee) or keyword in keyword_advice(callee):
        return True
    if signature.takes_args and signature.takes_kwargs and not signature.keyword_only:
        return False
    # Nothing tells all that `**kwargs` accepts, so there only a keyword that was lost counts.
    former = (old.signature for old in symbols(callee, LEGACY) if old.signature)
    return not signature.takes_kwargs or any(old.names(keyword) for old in former)


def keyword_changes(callee: str) -> dict[str, str]:
    """Each old keyword of a function with its new name, which is empty if it can simply go."""
    return _keyword_column(callee, "changes")


def keyword_advice(callee: str) -> dict[str, str]:
    """What to do about each keyword that is gone."""
    return _keyword_column(callee, "advice")


@cache
def _keyword_column(callee: str, column: str) -> dict[str, str]:
    """One column of a function's keyword rows. A row for a class holds for its subclasses too."""
    owner, _, member = callee.rpartition(".")
    names = [f"{cls}.{member}" for cls in lineage(owner)] if is_class(owner) else lineage(callee)
    found = (_keyword_rows(column).get(name, {}) for name in reversed(names))
    return {old: new for row in found for old, new in row.items()}


@cache
def _keyword_rows(column: str) -> dict[str, dict[str, str]]:
    merged: dict[str, dict[str, str]] = {}
    for row in (row for table in _tables() for row in table.get("keywords", []) if column in row):
        cells = row[column] if isinstance(row[column], dict) else dict.fromkeys(row[column], "")
        for function in row["functions"]:
            merged.setdefault(canonical(function), {}).update(cells)
    return merged
