"""The code uses an argument or a method that the support code lacks, such as `renorm`.

Nothing is dropped: the call raises until you take the argument out, or add it to the function in
the project's `tf_legacy.py`. The check reads that file, so it passes once you have.
"""

import ast
from collections.abc import Iterator

from codemods.api.carried import Piece, definitions_in, lost_keywords
from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.graphs.support_uses import (
    lost_members_near,
    piece_meant,
    pieces_of,
    titles_near,
)
from codemods.edits import drop_argument
from codemods.infer.callees import is_partial
from codemods.infer.calls import Argument, Call
from codemods.infer.containers import held_by
from codemods.infer.models.instances import classes_of
from codemods.infer.values import Value
from codemods.project.classes import ancestry
from codemods.project.names import may_be_imported, meanings
from codemods.project.project import Module, Project
from codemods.project.queries import memoized, summary
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of, parent, walk

rule = Rule("support-gap", __doc__)

NEXT_STEP = "do without it, or add it to tf_legacy.py"


@rule.on_module
def arguments(module: Module) -> Iterator[Finding]:
    if not titles_near(module):
        return
    lacked = lacked_keywords(module.project)
    for node in (call for call in module.nodes(ast.Call) if is_worth_tracing(call, lacked)):
        yield from given_directly(Call(node))
        yield from given_for_later(Call(node))


@summary
def lacked_keywords(_: Project) -> set[str]:
    """Kept between runs, since it takes parsing all the support code."""
    return lost_keywords()


def is_worth_tracing(call: ast.Call, lacked: set[str]) -> bool:
    """A callee that is not plainly support code is traced only for a keyword that some lacks."""
    for keyword in call.keywords:
        if keyword.arg in (None, "normalizer_params") or keyword.arg in lacked:
            return True
    is_named = may_be_imported(call.func) or module_of(call).path.name.endswith(".ipynb")
    return is_named and any(map(piece_meant, meanings(call.func)))


def given_directly(call: Call) -> Iterator[Finding]:
    for piece in pieces_of(call.at(call.node.func)):
        signature = piece.signature
        if signature is None:
            continue
        for key, place in keywords_of(call):
            had_meaning = piece.old_signature is not None and key in piece.old_signature.positional
            if not signature.names(key) and (had_meaning or not signature.takes_kwargs):
                yield lacking(place, piece, key)
        most = len(signature.positional)
        if len(call.node.args) > most and not signature.takes_args:
            message = f"{piece.title} takes {most} arguments by position; name the others"
            yield Finding(call.node.args[most], message)


def given_for_later(call: Call) -> Iterator[Finding]:
    """Keywords that reach a function through `arg_scope`, `repeat`, `partial` and the like."""
    names = {piece.title for piece in pieces_of(call.at(call.node.func))}
    first = [call.at(argument) for argument in call.node.args[:1]]
    if "arg_scope" in names:
        yield from refused([functions.each() for functions in first], list(keywords_of(call)))
    elif names & {"slim_repeat", "slim_stack"} or is_partial(call.node):
        yield from refused([*call.written], list(keywords_of(call)))
    for keyword in call.node.keywords:
        if keyword.arg == "normalizer_params":
            # Another arg_scope of the file may be the one that names the normalizer.
            places = [call.node.keywords, module_of(keyword).nodes(ast.keyword)]
            found = ([Value(k.value) for k in ks if k.arg == "normalizer_fn"] for ks in places)
            yield from refused(next(filter(None, found), []), list(keys_of(call.at(keyword.value))))


def refused(functions: list[Value], given: list[tuple[str, ast.AST]]) -> Iterator[Finding]:
    for piece in (piece for function in functions for piece in pieces_of(function)):
        old, new = piece.old_signature, piece.signature
        for key, place in given:
            if old and new and old.names(key) and not new.names(key):
                yield lacking(place, piece, key)


def lacking(place: ast.AST, piece: Piece, what: str) -> Finding:
    cause, old = f"the support code's {piece.title} lacks {what}", piece.old_signature
    default, call = old.defaults.get(what) if old else None, parent(place)
    if isinstance(place, ast.keyword) and isinstance(call, ast.Call):
        given = place.value
        is_default = (
            isinstance(given, ast.Constant) and default and ast.dump(given) == ast.dump(default)
        )
        if is_default and piece in pieces_of(Value(call.func)):
            fix = Fix(drop_argument(Argument(Call(call), place)))
            return Finding(place, f"{cause}; remove it, since this was its default", fix)
    return Finding(place, f"{cause}; {NEXT_STEP}")


def keywords_of(call: Call) -> Iterator[tuple[str, ast.AST]]:
    for keyword in call.node.keywords:
        yield from [(keyword.arg, keyword)] if keyword.arg else keys_of(call.at(keyword.value))


def keys_of(options: Value) -> Iterator[tuple[str, ast.AST]]:
    """The keys that a dict is seen to keep, and where each is written."""
    held = held_by(options)
    if held is None:
        return
    for entry in held.entries:
        if isinstance(entry.key, str) and not entry.is_taken:
            above, key = parent(entry.value.node), entry.written_key or entry.value
            yield entry.key, above if isinstance(above, ast.keyword) else key.node


@rule.on_module
def members(module: Module) -> Iterator[Finding]:
    if not titles_near(module):
        return
    for cls in module.nodes(ast.ClassDef):
        for base in cls.bases:
            for piece in filter(lambda piece: piece.function, pieces_of(Value(base))):
                cause = f"the support code's {piece.title} has no build or call to override"
                yield Finding(base, f"{cause}; derive from ScopedLayer, and write both")
    lost = lost_members_near(module)
    public = (name for name in module.attribute_names if name in lost and name[0] != "_")
    for node in (n for name in public for n in module.attributes(name) if type(n.ctx) is ast.Load):
        for own in filter(None, classes_of(node.value)):
            yield from lacking_member(node, [own] if isinstance(own, str) else ancestry(own))


def lacking_member(node: ast.Attribute, family: list[ast.ClassDef | str]) -> Iterator[Finding]:
    for cls in family:
        if piece := piece_meant(cls):
            # In eager code a layer gets no support code, which `v1-layer-in-keras` reports.
            is_eager = any(p.needs_eager for p in programs_of(module_of(node)))
            is_carried = not (isinstance(cls, str) and piece.makes_variables and is_eager)
            if is_carried and node.attr in piece.lost_members:
                yield lacking(node, piece, node.attr)
            return
        if isinstance(cls, ast.ClassDef) and defines(cls, node.attr):
            return


@memoized
def defines(cls: ast.ClassDef, name: str) -> bool:
    stores = (a.attr for a in walk(cls, ast.Attribute) if isinstance(a.ctx, ast.Store))
    return name in definitions_in(cls.body) or name in stores
