"""The entries of a container, and what joining or changing containers makes of them."""

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codemods.infer.keys import ANY, Key
from codemods.infer.values import Reason, Unknown, Value
from codemods.syntax.implied import literal
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import enclosing, is_implied, walk


class Entry(NamedTuple):
    key: Key
    value: Value
    written_key: Value | None = None
    is_merged: bool = False
    """The value is a mapping that cannot be listed, and all its entries belong here."""
    hidden_by: frozenset[Key] = frozenset()
    """The keys that are sure to be set after this entry, whose own key is not known."""
    is_taken: bool = False
    """Somewhere it is popped or deleted."""

    def under(self, key: Key) -> Value:
        if self.is_merged:
            return self.value.item(key)
        # What varies along with a key that is not known cannot be said to be this key's.
        is_mixed = self.key is ANY and isinstance(key, str) and varies_in_loop(self.value)
        return Unknown(self.value.item(key), Reason.UNMODELLED) if is_mixed else self.value


class Contents(NamedTuple):
    kind: type
    entries: tuple[Entry, ...] = ()
    sure: frozenset[Key] = frozenset()
    """The keys or positions that are always there."""
    is_exact: bool = True
    """There are never any others."""
    gap: Reason | None = None
    """Why it may hold anything else as well."""

    @property
    def length(self) -> int | None:
        return len(self.sure) if self.is_exact and not self.gap else None

    def at(self, key: Key) -> list[Value]:
        """What is seen to be under a key, or under any."""
        if isinstance(key, int) and key < 0 and self.kind is not dict:
            key = ANY if self.length is None else self.length + key
        found = (e for e in self.entries if ANY in (key, e.key) or e.key == key)
        return [entry.under(key) for entry in found if key not in entry.hidden_by]

    @property
    def iterated(self) -> list[Value]:
        if self.kind is not dict:
            return [entry.value for entry in self.entries if not isinstance(entry.key, str)]
        return [e.value.each() if e.is_merged else e.written_key or _spelt(e) for e in self.entries]


def varies_in_loop(value: Value) -> bool:
    reads = (name for name in walk(value.node, ast.Name) if not is_implied(name))
    return any(
        enclosing(binding, ast.For, ast.comprehension)
        for read in reads
        for binding in definitions(read)
    )


def _spelt(entry: Entry) -> Value:
    return Value(literal(entry.key, entry.value.node))


def without(held: Contents, key: Key) -> Contents:
    if held.kind not in (dict, object):
        return shuffled(held)
    entries = (e._replace(is_taken=True) if key in (ANY, e.key) else e for e in held.entries)
    sure = frozenset() if key is ANY else held.sure - {key}
    return held._replace(entries=tuple(entries), sure=sure, is_exact=False)


def shuffled(held: Contents) -> Contents:
    return Contents(held.kind, _anywhere(held.entries), is_exact=False, gap=held.gap)


def extended(held: Contents, added: Contents) -> Contents:
    more = added.entries
    if added.kind is set and held.kind is not dict:
        held = shuffled(held)
    elif added.kind is list:
        more = tuple(Entry(ANY, entry.value, hidden_by=held.sure) for entry in more)
    is_within = added.kind is dict and added.is_exact and added.sure <= held.sure
    is_exact = held.is_exact and is_within
    return Contents(held.kind, held.entries + more, held.sure, is_exact, held.gap or added.gap)


def _anywhere(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(Entry(ANY, entry.value) for entry in entries)


def either(options: Sequence[Contents]) -> Contents:
    first, *others = options
    if not others:
        return first
    entries = dict.fromkeys(entry for option in options for entry in option.entries)
    sure = first.sure.intersection(*(other.sure for other in others))
    is_exact = all(option.is_exact and option.sure == sure for option in options)
    gap = next((option.gap for option in options if option.gap), None)
    return Contents(first.kind, tuple(entries), sure, is_exact, gap)


def chained(parts: Iterable[Contents], kind: type) -> Contents:
    entries: list[Entry] = []
    sure: set[Key] = set()
    is_exact, gap = True, None
    for part in parts:
        start, before = (
            len(sure),
            frozenset(sure) if not (is_exact and part.is_exact) else frozenset[Key](),
        )
        for entry in part.entries:
            if is_exact and isinstance(entry.key, int) and entry.key >= 0:
                entries.append(Entry(start + entry.key, entry.value))
            else:
                entries.append(Entry(ANY, entry.value, hidden_by=before))
        sure.update(range(start, start + len(part.sure)) if is_exact else ())
        is_exact, gap = is_exact and part.is_exact, gap or part.gap
    return Contents(kind, tuple(entries), frozenset(sure), is_exact, gap)


def merged(parts: Iterable[Contents]) -> Contents:
    """Mappings one after the other, where the later ones win."""
    entries: list[Entry] = []
    sure: set[Key] = set()
    is_exact, gap = True, None
    for part in reversed(list(parts)):
        for entry in reversed(part.entries):
            if entry.key is ANY:
                entries.append(entry._replace(hidden_by=entry.hidden_by | sure))
            elif entry.key not in sure:
                entries.append(entry)
        sure |= part.sure
        is_exact, gap = is_exact and part.is_exact, gap or part.gap
    return Contents(dict, tuple(reversed(entries)), frozenset(sure), is_exact, gap)
