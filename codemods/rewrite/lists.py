"""Edits arguments, parameters, items, imported names, managers and `a; b` as concrete syntax.

LibCST is slow to import, so this module is imported only once there is a list to edit.
"""

import ast
from collections.abc import Collection, Sequence
from itertools import pairwise

import libcst as cst

from codemods.rewrite.concrete import NOTHING, Item, Owner, Space, code_of, has_bare_generator, read
from codemods.sources.source import Splice

Lines = cst.ParenthesizedWhitespace


class Items:
    def __init__(self, owner: Owner) -> None:
        self.outline, self.items, self.closing = read(owner)
        self.of = {item.node: item for item in self.items}
        self._original, self._is_bare_generator = self._code(), has_bare_generator(owner)

    def name(self, argument: ast.AST, name: str) -> None:
        self._close_generator()
        self.of[argument].code = f"{name}={self.of[argument].code}"

    def insert(self, following: Item, code: str) -> None:
        self.items.insert(self.items.index(following), Item(following.before, code))
        following.before = _like(following.before)

    def changed(self, dropped: Collection[ast.AST], added: Sequence[str]) -> list[Splice]:
        """New items are laid out like the last that stays, or else like those that go."""
        gone = {item for item in self.items if item.node in dropped}
        is_cleared = len(gone) == len(self.items)
        self._drop(set() if is_cleared else gone)
        for code in added:
            self._append(code)
        self._drop(gone if is_cleared else set())
        old, new = self._original, self._code()
        if not self.of:
            old, new = f"({old})", f"({new})"
        return list(self.outline.splices(self.outline.code.replace(old, new, 1)))

    def _append(self, code: str) -> None:
        """Add an item, on its own line if the last has one. A `**kwargs` parameter stays last."""
        self._close_generator()
        if not self.items:
            self.items, self.closing = [Item(self.closing, code, "")], NOTHING
            return
        last = self.items[-1]
        if last.code.startswith("**"):
            self.insert(last, code)
            return
        space = _like(last.before)
        if isinstance(space, Lines) and isinstance(self.closing, Lines):
            space = space.with_changes(first_line=self.closing.first_line)
            self.closing = self.closing.with_changes(first_line=cst.TrailingWhitespace())
        self.items.append(Item(space, code, last.comma and ","))
        last.comma = last.comma or ","

    def _drop(self, gone: set[Item]) -> None:
        if not gone:
            return
        # A `/` cannot be the first parameter, nor a bare `*` the last that has a name.
        left = [item for item in self.items if item not in gone]
        gone |= {item for item in left[:1] if item.code.startswith("/")}
        named = [item for item in left if not item.code.startswith("**")]
        gone |= {item for item in named[-1:] if item.code == "*"}
        kept = [item for item in left if item not in gone]
        is_first = True
        for item, following in pairwise(self.items):
            is_first = is_first and item in gone
            if item in gone:
                following.before = _merged(item.before, following.before, is_first)
        if not kept:
            self.closing = NOTHING
        elif (last := self.items[-1]) in gone:
            kept[-1].comma = last.comma and kept[-1].comma
            if isinstance(last.before, Lines) and isinstance(self.closing, Lines):
                self.closing = _merged(last.before, self.closing)
        self.items = kept

    def _code(self) -> str:
        items = (code_of(item.before) + item.code + item.comma for item in self.items)
        return "".join([*items, code_of(self.closing)])

    def _close_generator(self) -> None:
        if self._is_bare_generator and self.items:
            self.items[0].code, self._is_bare_generator = f"({self.items[0].code})", False


def _like(space: Space) -> Space:
    """The space for another item that is laid out like the one after this space."""
    if isinstance(space, Lines):
        return Lines(last_line=space.last_line)
    return space if "\n" in code_of(space) else cst.SimpleWhitespace(" ")


def _merged(before: Space, after: Space, is_first: bool = False) -> Space:
    """What is left of the spaces round an item that goes."""
    if isinstance(before, Lines) and isinstance(after, Lines):
        lines = [*before.empty_lines, *after.empty_lines]
        return after.with_changes(first_line=before.first_line, empty_lines=lines)
    return before if is_first or "\n" in code_of(before) or "\n" not in code_of(after) else after
