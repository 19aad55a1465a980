"""Gives a file a new ending: in the literals that spell it, or else at each call that uses it."""

import ast
import re
from collections.abc import Iterable, Iterator

from codemods.analysis.calls import Call
from codemods.analysis.facts import memoized
from codemods.analysis.names import qualified
from codemods.analysis.origins import origins
from codemods.analysis.paths import Spelling, spellings
from codemods.analysis.project import Module, Project
from codemods.analysis.saving import Access, accesses
from codemods.analysis.tree import ancestors, contains, last_name, module_of, parent, text_of
from codemods.analysis.uses import final_uses
from codemods.analysis.values import Value
from codemods.edits import Edit, Quoted, code, rename, replace

OLD_ENDING = re.compile(r"\.(h5|hdf5|tf|keras)$")
PARTS = re.compile(r"(\.index|\.data-0+-of-0+1|/saved_model\.pb)$")
"""The files of a checkpoint or SavedModel by which programs tell that it is there."""
FILE_FUNCTIONS = {
    *("exists", "isfile", "is_file", "getsize", "getmtime", "remove", "unlink", "glob", "rename"),
    *("copy", "copy2", "copyfile", "move", "open", "File", "isdir", "is_dir", "rmtree"),
}
FOR_FILES = {"isdir": "isfile", "is_dir": "is_file"}


class Obstacle(Exception):
    """No fix can be right. The message is what to do by hand."""


def renamed(endings: dict[Access, str]) -> list[Edit]:
    """The edits to the calls that save and load the file, and to those that test or move it."""
    names = list(dict.fromkeys(name for access in endings for name in access.names))
    modules = dict.fromkeys(module_of(access.call.node) for access in endings)
    others = [found for module in modules for found in _file_operations(module, names)]
    paths: list[Value] = [*(access.path for access in endings), *(path for _, path, _ in others)]
    ending, *more = dict.fromkeys(endings.values())
    if more and others:
        raise Obstacle("a model and weights share this name, so give each its own ending")
    edits = [edit for call, _, _ in others for edit in _for_a_file(call)]
    edits += [replace(whole, path) for _, path, whole in others if whole is not path.node]
    names = list(dict.fromkeys(name for path in paths for name in spellings(path)))
    if not more and _literals_serve_only(names, paths, endings):
        return edits + list(_in_literals(names, ending))
    if any(name.text.endswith(ending) for name in names):
        raise Obstacle(f"end it in {ending} where it is spelt, as other names here already do")
    edits += [appended(access.path, new) for access, new in endings.items()]
    return edits + [appended(path, ending) for _, path, _ in others]


def _file_operations(
    module: Module, names: list[Spelling]
) -> Iterator[tuple[Call, Value, ast.AST]]:
    """Each call like `os.path.exists(path + ".index")`, with the path and the whole argument."""
    for node in module.nodes(ast.Call):
        if last_name(node.func) not in FILE_FUNCTIONS:
            continue
        is_method = isinstance(node.func, ast.Attribute) and not qualified(node.func)
        for whole in [node.func.value] if is_method else node.args[:2]:  # type: ignore[attr-defined]
            path = _without_part(whole)
            found = (s._replace(text=PARTS.sub("", s.text)) for s in spellings(Value(path)))
            if any(spelling.may_be(name) for spelling in found for name in names):
                yield Call(node), Value(path), whole


def _without_part(path: ast.expr) -> ast.expr:
    match path:
        case ast.BinOp(left=whole, right=ast.Constant(value=str() as part)):
            return whole if PARTS.fullmatch(part) or PARTS.fullmatch(f"/{part}") else path
        case ast.Call(args=[whole, ast.Constant(value="saved_model.pb")]):
            return whole
        case ast.JoinedStr([ast.FormattedValue(whole), ast.Constant(value=str() as part)]):
            return whole if PARTS.fullmatch(part) else path
    return path


def _for_a_file(call: Call) -> Iterator[Edit]:
    """What was a folder is now a file."""
    func, name = call.node.func, last_name(call.node.func) or ""
    if name == "rmtree":
        if len(call.written) > 1:
            raise Obstacle("rename it, and remove it as a file where rmtree removed the folder")
        yield replace(func, code("$os.remove"))
    elif name in FOR_FILES:
        is_standard = isinstance(func, ast.Attribute) and "gfile" not in text_of(func)
        new = FOR_FILES[name]
        yield rename(func, new) if is_standard else replace(func, code("$os.path.isfile"))  # type: ignore[arg-type]


def _literals_serve_only(
    names: list[Spelling], paths: list[Value], family: Iterable[Access]
) -> bool:
    """Whether each name ends in a literal that is there for this file alone."""
    literals = {name.ending for name in names}
    outsiders = (a for a in accesses(module_of(paths[0].node).project) if a not in family)
    if None in literals or any(n.ending in literals for a in outsiders for n in a.names):
        return False
    return all(
        _is_file_name(literal) or _only_reaches(literal, paths) for literal in literals if literal
    )


def _is_file_name(literal: ast.Constant) -> bool:
    return bool(re.search(r"\.[A-Za-z]\w*$", str(literal.value)))


def _only_reaches(part: ast.AST, paths: list[Value], depth: int = 0) -> bool:
    """Whether all that is built from this text is one of the paths, or a message."""
    if depth > 3:
        return False
    inside = isinstance(parent(part), ast.JoinedStr)
    for use in [part] if inside else final_uses(part):
        if any(contains(path.node, use) for path in paths) or _is_shown(use):
            continue
        above = parent(use)
        is_last = isinstance(above, ast.JoinedStr) or getattr(above, "right", None) is use
        is_last |= last_name(getattr(above, "func", use)) == "join" and above.args[-1] is use  # type: ignore[union-attr]
        if not (above and is_last and _only_reaches(above, paths, depth + 1)):
            return False
    return True


def _is_shown(node: ast.AST) -> bool:
    calls = (above for above in ancestors(node) if isinstance(above, ast.Call))
    return any(last_name(call.func) in ("print", "info", "debug") for call in calls)


def _in_literals(names: list[Spelling], ending: str) -> Iterator[Edit]:
    literals = [name.ending for name in names if name.ending and not name.text.endswith(ending)]
    # One name for all: an ending is swapped only if every literal holds the whole of it.
    swaps = all(OLD_ENDING.search(str(literal.value)) for literal in literals)
    for literal in dict.fromkeys([*literals, *(twin for old in literals for twin in _twins(old))]):
        yield _reworded(literal, ending, swaps)


def _twins(literal: ast.Constant) -> Iterator[ast.Constant]:
    """Other literals that spell out the same file, as for an upload."""
    words = re.fullmatch(r"(?:.*\W)?(\w+)\.[A-Za-z]\w*", str(literal.value))
    if words and not isinstance(parent(literal), ast.JoinedStr | ast.BinOp):
        project = module_of(literal).project
        constants = (c for m in project.mentioning(words[1]) for c in m.nodes(ast.Constant))
        for other in (c for c in constants if c.value == literal.value):
            is_whole = not isinstance(parent(other), ast.JoinedStr | ast.BinOp)
            if is_whole and other not in _saved_literals(project):
                yield other


@memoized
def _saved_literals(project: Project) -> set[ast.Constant | None]:
    return {name.ending for access in accesses(project) for name in access.names}


def _reworded(literal: ast.expr, ending: str, swaps: bool = False) -> Edit:
    """Change only the end of the literal's text, so that its prefix and quotes stay."""
    whole = parent(literal) if isinstance(parent(literal), ast.JoinedStr) else literal
    assert whole
    found = re.fullmatch(r"(?s)(.*?)/*(\"\"\"|'''|[\"'])", text_of(whole))
    assert found
    start = PARTS.sub("", found[1])
    return replace(whole, (OLD_ENDING.sub("", start) if swaps else start) + ending + found[2])


def appended(path: Value, ending: str) -> Edit:
    """Add the ending at one call. The path may be a string or a `Path`."""
    node = path.node
    if isinstance(node, ast.Constant | ast.JoinedStr):
        return _reworded(node, ending)
    if isinstance(parent(node), ast.Attribute):
        return replace(
            node, code("$pathlib.Path(str({path}) + {end})", path=node, end=Quoted(ending))
        )
    if any(PARTS.search(name.text) for name in spellings(path)):
        raise Obstacle("rename it, and also where the program looks for the old format's files")
    template = "{path} + {end}" if all(map(_is_str, origins(path))) else "str({path}) + {end}"
    if any(name.text.endswith("/") for name in spellings(path)):
        template = 'str({path}).rstrip("/") + {end}'
    return replace(node, code(template, path=node, end=Quoted(ending)))


def _is_str(value: Value) -> bool:
    match value.node:
        case ast.Constant() | ast.JoinedStr() | ast.BinOp(op=ast.Add() | ast.Mod()):
            return True
        case ast.Call(func=func):
            return last_name(func) in ("join", "format", "str", "mkdtemp", "abspath")
    return False
