"""Which lookups into a file an edit may answer otherwise.

A node leads to all of its top-level statement, and from there by global names to others. So a
lookup is touched if it finds anything in a statement that was edited, or that leads to one.
"""

import ast
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from codemods.project.module import Lookup, Module
from codemods.syntax.tree import FUNCTIONS, scope_of

APART = (*FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom)
"""The other statements form one script, in which each can bear on its neighbours."""


class Outline:
    """A file as its top-level statements, each known by its number."""

    def __init__(self, module: Module) -> None:
        self.module, self.index, text = module, module.index, module.file.text
        body, lines = self.index.tree.body, text.split("\n")
        self.starts = [min(n.lineno for n in [s, *getattr(s, "decorator_list", [])]) for s in body]
        ends = (statement.end_lineno for statement in body)
        self.texts = ["\n".join(lines[a - 1 : b]) for a, b in zip(self.starts, ends, strict=True)]
        self.script = {
            place for place, s in enumerate(body) if s.col_offset or not isinstance(s, APART)
        }
        self.globals = scope_of(self.index.tree).bindings
        self.imported, self.was_python_2 = module.imported_names, module.was_python_2

    def places_of(self, nodes: Iterable[Any]) -> set[int]:
        return {bisect_right(self.starts, node.lineno) - 1 for node in nodes}

    def bound_in(self) -> dict[int, set[str]]:
        """A store such as `tf.gfile = ...` changes what `tf` leads to."""
        bound = defaultdict(set)
        for name, bindings in self.globals.items():
            for place in self.places_of(bindings):
                bound[place].add(name.partition(".")[0])
        return bound

    def leading_to(self, places: set[int], names: set[str]) -> set[int]:
        """These statements, those that use one of the names, and all that lead to either."""
        bound, found, seen = self.bound_in(), set[int](), set[str]()
        while places or names:
            users = (n for name in names for n in self.index.reads.get(name, []))
            binders = (n for name in names for n in self.globals.get(name, []))
            places = places | self.places_of([*users, *binders])
            places = (places if places.isdisjoint(self.script) else places | self.script) - found
            found |= places
            seen |= names
            names, places = {name for place in places for name in bound[place]} - seen, set()
        return found

    def lookups_into(self, places: set[int]) -> Iterator[Lookup]:
        index, lines = self.index, set[int]()
        for place in places:
            lines.update(range(self.starts[place], self.starts[place] + self.height(place)))
        tables: list[Mapping[str, list[Any]]] = [
            *(index.reads, index.attributes, index.strings, index.renamed, self.globals),
            {f"<{kind.__name__}>": nodes for kind, nodes in index.by_type.items()},
        ]
        for table in tables if places else ():
            for key, nodes in table.items():
                # The few kinds of node that have no place, such as `arguments`, may be anywhere.
                if any(getattr(node, "lineno", None) in lines for node in nodes) or (
                    nodes and not hasattr(nodes[0], "lineno")
                ):
                    yield self.module.key, key

    def height(self, place: int) -> int:
        return self.texts[place].count("\n") + 1


def touched(old: Outline, new: Outline) -> set[Lookup]:
    counts = Counter(old.texts), Counter(new.texts)
    kept = {text for text, count in counts[0].items() if counts[1][text] == count}
    orders = [[text for text in side.texts if text in kept] for side in (old, new)]
    if orders[0] != orders[1] or old.was_python_2 != new.was_python_2:
        kept = set()
    edited = [{i for i, text in enumerate(side.texts) if text not in kept} for side in (old, new)]
    if not any(edited):
        return set()
    names = old.imported ^ new.imported
    for side, places in zip((old, new), edited, strict=True):
        bound = side.bound_in()
        names.update(*(bound[place] for place in places))
        # Which of several bindings a function sees depends on where that function is named.
        names.update(name for name, bindings in side.globals.items() if bindings[1:])
    has_script = any(p & side.script for side, p in zip((old, new), edited, strict=True))
    found: set[Lookup] = set()
    for side, places in zip((old, new), edited, strict=True):
        places = set(range(len(side.texts))) if "*" in names else places
        found.update(
            side.lookups_into(
                side.leading_to(places | side.script if has_script else places, names)
            )
        )
    return found
