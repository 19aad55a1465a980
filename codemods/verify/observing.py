"""Marks the callees and arguments that the code does not show, so that the old run shows them."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from codemods.api.aliases import is_keras, is_tensorflow
from codemods.engine.check import relevant_files
from codemods.infer.models.python import builtin
from codemods.infer.observed import Observations, site_of
from codemods.infer.openness import why_open
from codemods.project.names import qualified
from codemods.project.project import Module, Project
from codemods.project.queries import query
from codemods.sources.source import Source, Splice
from codemods.syntax.tree import enclosing, last_name, parent, span
from codemods.verify.probe.trace import Trace

FILE = "observed.json"
OPENING = "__import__('sys').__dict__.get('tfmod_seen', ().__class__)(({}, ("
CLOSING = ")))[1]"
"""Together they give the value back, also in a process that has no probe."""
TAKING_DATA = re.compile(r"(fit|evaluate|predict)(_generator)?|(train|test|predict)_on_batch")
MODEL_METHODS = ("compile", "save", "save_weights", "load_weights")
VALUES = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.IfExp, ast.BoolOp, ast.List)


@dataclass
class Sites:
    keys: list[tuple[Path, str]] = field(default_factory=list)
    """A mark gives the index of its own."""
    marked: dict[Path, bytes] = field(default_factory=dict)

    def write_seen(self, trace: Trace) -> None:
        seen: dict[str, dict[str, list[str]]] = {}
        for number, values in trace.marks.items():
            path, site = self.keys[number]
            known = seen.setdefault(path.as_posix(), {}).setdefault(site, [])
            known += [value for value in dict.fromkeys(values) if value not in known]
        Path(trace.folder, FILE).write_text(json.dumps(seen), encoding="utf-8")


def sites_in(root: Path, sources: Mapping[Path, Source]) -> Sites:
    project, found = Project(root, {s.path: s for s in sources.values()}), Sites()
    for module in filter(None, map(project.module, relevant_files(project))):
        path, splices = module.path.relative_to(root), list[Splice]()
        for node in _open_values(module):
            start, end = span(node)
            marks = Splice(start, start, OPENING.format(len(found.keys))), Splice(end, end, CLOSING)
            if all(map(module.source.can_take, marks)):
                found.keys.append((path, site_of(node)))
                splices += marks
        if splices:
            found.marked[path] = module.source.edited(splices).data
    return found


def observations(trace: Trace, root: Path) -> Observations:
    """A recording of format 1 has none."""
    path = Path(trace.folder, FILE)
    files = json.loads(path.read_bytes()) if path.exists() else {}
    return {
        root / name: {site: list(map(str, values)) for site, values in sites.items()}
        for name, sites in files.items()
    }


@query
def _open_values(module: Module) -> list[ast.expr]:
    calls = (call for call in module.nodes(ast.Call) if not enclosing(call, ast.JoinedStr))
    found = (node for call in calls for node in _open_parts(call) if isinstance(node, VALUES))
    return sorted(found, key=lambda node: (span(node)[0], -span(node)[1]))


def _open_parts(call: ast.Call) -> Iterator[ast.expr]:
    func, given = call.func, [*call.args, *(keyword.value for keyword in call.keywords)]
    name, method = qualified(func), func.attr if isinstance(func, ast.Attribute) else ""
    if name:
        # The probe reads `set_value` in the text, to tell that the program sets a rate.
        if not is_tensorflow(name) or last_name(func) == "set_value":
            return
        given = given if is_keras(name) else given[len(call.args) :]
    elif builtin(func):
        given = given[1:2] if builtin(func) == "getattr" else []
    elif TAKING_DATA.fullmatch(method):
        yield from given
        return
    elif method not in MODEL_METHODS:
        is_decorator = call in getattr(parent(call), "decorator_list", ())
        if method or is_decorator or not why_open(func):
            return
        yield func
    yield from filter(why_open, given)
