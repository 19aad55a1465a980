"""Turns the edits of one fix into splices, with the imports and support code that they need."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path

from codemods.edits import (
    ChangeList,
    Code,
    Comment,
    Delete,
    Edit,
    Insert,
    InsertItem,
    Leave,
    NameArgument,
    Provide,
    Quoted,
    Rename,
    Replace,
    Retarget,
    Text,
    code,
    insert_after,
    keyword,
)
from codemods.infer.options import spread, unpacking_of
from codemods.infer.values import Value
from codemods.project.support_code.imports import home_of
from codemods.rewrite import statements
from codemods.rewrite.spelling import Import, spell
from codemods.rewrite.style import indentation_at, line_end, line_start, name_span
from codemods.rewrite.support_cell import has_support_in_cell, spell_in_cell
from codemods.rewrite.support_home import full_support_name, spell_support
from codemods.rewrite.templates import Piece, joined, needs_parentheses_at, pieces
from codemods.sources.source import Splice
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import contains, function_of, module_of, parent, span, statement_of


@dataclass
class FileChange:
    """What a fix does to one file. Deletions and imports are settled for all fixes together."""

    splices: list[Splice] = field(default_factory=list)
    new_lines: list[Splice] = field(default_factory=list)
    """Whole statements, of which several can go in one place."""
    comments: dict[tuple[ast.AST, str], Splice] = field(default_factory=dict)
    """By the function or statement in which the words stand once."""
    deleted: set[ast.stmt] = field(default_factory=set)
    targets: dict[ast.alias, str | None] = field(default_factory=dict)
    relied_on: set[ast.alias] = field(default_factory=set)
    imports: set[Import] = field(default_factory=set)
    support: dict[tuple[Path, str], Import | None] = field(default_factory=dict)
    calls: dict[ast.AST, bool] = field(default_factory=dict)
    """The calls whose arguments change, each with whether that is only by renaming keywords."""
    makes_room: bool = False
    """This only unfolds a line or `**options`. The rule asks for its fix again next round."""


Change = dict[Path, FileChange]


def render(edits: Iterable[Edit]) -> Change:
    edits = list(edits)
    if unpacking := next(filter(None, map(unpacking_of, _nodes_in(edits))), None):
        return _spelt_out(unpacking)
    change: Change = defaultdict(FileChange)
    lists: dict[ast.AST, list[Edit]] = defaultdict(list)
    try:
        for edit in edits:
            if call := _call_changed_by(edit):
                calls = change[module_of(call).path].calls
                calls[call] = calls.get(call, True) and isinstance(edit, Rename)
            if owner := _list_changed_by(edit):
                lists[owner].append(edit)
            else:
                _render(edit, change)
    except statements.SharedLine as crowded:
        splices = statements.unfolded(crowded.statement)
        return {module_of(crowded.statement).path: FileChange(splices, makes_room=True)}
    for owner, parts in lists.items():
        Writer(owner, change).change_list(parts)
    return change


def _nodes_in(part: object) -> Iterator[ast.AST]:
    """The nodes that edits change, or whose text they use."""
    match part:
        case ast.AST():
            yield part
        case Value():
            yield part.node
        case Comment():
            return
        case Code():
            yield from _nodes_in(list(part.holes.values()))
        case list() | tuple():
            yield from (node for item in part for node in _nodes_in(item))
        case _ if is_dataclass(part):
            yield from _nodes_in(list(vars(part).values()))


def _spelt_out(unpacking: ast.keyword) -> Change:
    """Write `**options` as keywords. The dict stays as it is, since other code may read it."""
    change: Change = defaultdict(FileChange)
    writer, (start, end) = Writer(unpacking, change), span(unpacking)
    names = [option.arg or "" for option in spread(unpacking)]
    lookups = (code("{options}[{key}]", options=unpacking.value, key=Quoted(n)) for n in names)
    texts = [writer.text(keyword(*pair), start) for pair in zip(names, lookups, strict=True)]
    lead = writer.source[line_start(writer.source, start) : start]
    writer.add([Splice(start, end, (", " if lead.strip() else f",\n{lead}").join(texts))])
    writer.file.makes_room = True
    return change


def _list_changed_by(edit: Edit) -> ast.AST | None:
    match edit:
        case ChangeList(owner):
            return owner
        case NameArgument(item) | InsertItem(item):
            return parent(item)
    return None


def _call_changed_by(edit: Edit) -> ast.AST | None:
    match edit:
        case ChangeList(ast.Call() as call) | Replace(ast.Call() as call):
            return call
        case NameArgument(argument) | Rename(ast.keyword() as argument):
            return parent(argument)
    return None


def _render(edit: Edit, change: Change) -> None:
    match edit:
        case Replace(node, new):
            Writer(node, change).replace(new)
        case Insert(ast.Module() as tree, _, new):
            writer = Writer(tree.body[-1], change)
            writer.file.new_lines.append(
                statements.insertion_at_top(writer.module, writer.text(new, 0))
            )
        case Insert(anchor, where, new):
            statement = statement_of(anchor)
            insertion = (
                statements.insertion_before if where == "before" else statements.insertion_after
            )
            writer = Writer(statement, change)
            writer.file.new_lines.append(insertion(statement, writer.text(new, span(statement)[0])))
        case Retarget(alias, name) if name.startswith("support."):
            _import_support(alias, name.removeprefix("support."), change)
        case Provide(alias, path, name):
            change[module_of(alias).path].support.setdefault((path, name), None)
        case Delete(ast.alias() as alias) | Retarget(alias):
            change[module_of(alias).path].targets[alias] = getattr(edit, "name", None)
        case Delete(ast.stmt() as statement):
            change[module_of(statement).path].deleted.add(statement)
        case Delete(decorator):
            text, (start, end) = module_of(decorator).source.text, span(decorator)
            lines = line_start(text, text.rindex("@", 0, start)), line_end(text, end) + 1
            Writer(decorator, change).add([Splice(*lines, "")])
        case Leave(manager):
            Writer(manager, change).add(statements.without_manager(manager))
        case Comment(place, words):
            home = function_of(place) or statement_of(place)
            if splice := statements.comment_above(place, home, f"# {words}"):
                change[module_of(place).path].comments[home, words] = splice
        case Rename(node, name):
            Writer(node, change).add([Splice(*name_span(node), name)])


def _import_support(alias: ast.alias, name: str, change: Change) -> None:
    """Bind an import's local name to support code. A cell is no module to import from."""
    module = module_of(alias)
    file = change[module.path]
    if has_support_in_cell(module):
        file.targets[alias] = None
        _render(insert_after(alias, code(f"{bound_name(alias)} = $support.{name}")), change)
        return
    home, needs = home_of(module), None
    if home.either_way:
        source = home.path.stem if name else ""
        needs = Import(source, name or home.path.stem, bound_name(alias), either_way=True)
        file.imports.add(needs)
    file.targets[alias] = None if needs else full_support_name(name, module)
    if name:
        file.support.setdefault((home.path, name), needs)


class Writer:
    """Writes code for one place, and notes what that code needs."""

    def __init__(self, place: ast.AST, change: Change) -> None:
        self.place, self.module = place, module_of(place)
        self.file, self.source = change[self.module.path], self.module.source.text

    def text(self, new: Text, at: int) -> str:
        return joined(pieces(new, self.place, self._spell), indentation_at(self.source, at))

    def add(self, splices: list[Splice]) -> None:
        """Take these splices. A comment that they would lose moves above the statement."""
        self.file.splices += splices
        self.file.new_lines += statements.comments_lost(statement_of(self.place), splices)

    def change_list(self, edits: list[Edit]) -> None:
        from codemods.rewrite.lists import Items

        items, changes = Items(self.place), [e for e in edits if isinstance(e, ChangeList)]
        for edit in edits:
            if isinstance(edit, NameArgument):
                items.name(edit.node, edit.name)
            elif isinstance(edit, InsertItem):
                items.insert(items.of[edit.anchor], self.text(edit.new, span(edit.anchor)[0]))
        added = [self.text([new], span(self.place)[1]) for c in changes for new in c.added]
        self.add(items.changed({node for c in changes for node in c.dropped}, added))

    def replace(self, new: Text) -> None:
        run = pieces(new, self.place, self._spell)
        if isinstance(self.place, ast.stmt):
            if any(isinstance(piece, str) and "\n" in piece for piece in run):
                statements.indentation_of(self.place)
        elif needs_parentheses_at(self.place, joined(run, "")):
            run = ["(", *run, ")"]
        self.add(list(self._around_kept_nodes(run)))

    def _around_kept_nodes(self, run: list[Piece]) -> Iterator[Splice]:
        """Splice only between the parts that stay, so that other fixes can work inside those."""
        at, end = span(self.place)
        indentation, pending = indentation_at(self.source, at), []
        is_block = any(isinstance(piece, str) and "\n" in piece for piece in run)
        for piece in run:
            is_inside = isinstance(piece, ast.AST) and contains(self.place, piece)
            if isinstance(piece, str) or not is_inside or is_block or span(piece)[0] < at:
                pending.append(piece)
                continue
            yield from self._differing(at, span(piece)[0], joined(pending, indentation))
            at, pending = span(piece)[1], []
        yield from self._differing(at, end, joined(pending, indentation))

    def _differing(self, start: int, end: int, text: str) -> Iterator[Splice]:
        old = self.source[start:end]
        # A line break between two arguments that stay is the author's, so it stays too.
        if re.sub(r",\s+", ", ", old) != text and old != text:
            yield Splice(start, end, text)

    def _spell(self, name: str) -> str:
        if name.startswith("support."):
            name = name.removeprefix("support.")
            in_cell = has_support_in_cell(self.module)
            spelling, path = (spell_in_cell if in_cell else spell_support)(name, self.module)
            self.file.support[path, name.partition(".")[0]] = spelling.needs
        else:
            spelling = spell(name, self.place)
        self.file.imports.update(filter(None, [spelling.needs]))
        self.file.relied_on.update(filter(None, [spelling.relies_on]))
        return spelling.text
