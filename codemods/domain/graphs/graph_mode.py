"""Whether code runs as a TensorFlow 1 graph. That is decided for a whole program, not by file.

A program is a file that is run, or that nothing in the project imports, with all that it imports.
A file that several scripts import belongs to several programs.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any

from codemods.api.aliases import KERAS, V1, canonical, is_tensorflow, lineage, plain
from codemods.api.carried import name_in_cell
from codemods.api.moves import longest_match, rows
from codemods.domain.graphs.sessions import (
    SESSIONS,
    TEST_SESSIONS,
    is_after_mode_test,
    is_idle,
    is_in_own_graph,
    runs_on_default_graph,
)
from codemods.domain.keras.model_calls import is_untraced
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, MODEL, is_instance
from codemods.infer.values import Value
from codemods.project.classes import derives_from
from codemods.project.era import era_of
from codemods.project.guards import is_bypassed
from codemods.project.mentions import is_in_code
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module, Project
from codemods.project.queries import query, summary
from codemods.project.references import library_names, references
from codemods.project.support_code.copies import is_in_support_cell, is_support_file
from codemods.syntax.tree import call_of, enclosing, module_of, position, text_of

MODELLING = re.compile(r"keras\.(?!utils|datasets|preprocessing)")
V2_OFF = "disable_v2_behavior"
SAVER = "tensorflow.train.Saver"
ESTIMATORS = (
    *("EstimatorSpec", "TPUEstimatorSpec", "DNNClassifier", "DNNRegressor"),
    *("DNNLinearCombinedClassifier", "DNNLinearCombinedRegressor"),
)
KERAS_LOOPS = (
    *("fit", "evaluate", "predict", "fit_generator", "evaluate_generator", "predict_generator"),
    *("train_on_batch", "test_on_batch", "predict_on_batch"),
)


@dataclass(frozen=True)
class Signs:
    """What a file shows of how it is run. The `[mode]` table says which name shows what."""

    session: tuple[ast.AST, ...] = ()
    """Sessions, placeholders and the like: code that cannot run eagerly."""
    graph: tuple[ast.Call, ...] = ()
    """Variable scopes, collections and the like: graph code, unless the program shows otherwise."""
    eager: tuple[ast.AST, ...] = ()
    keras: tuple[ast.AST, ...] = ()
    """Calls to `fit`, `predict` and their kin, which Keras 3 can only run eagerly."""
    layers: tuple[ast.AST, ...] = ()
    """Mentions of Keras layers and models."""
    switch: tuple[ast.AST, ...] = ()
    """Calls that turn eager execution off."""


@dataclass(frozen=True)
class Sign:
    """The first sign of a kind in a file. The file is not parsed until `node` is asked for."""

    module: Module
    kind: str
    in_default_graph: bool = False

    @property
    def node(self) -> ast.AST:
        nodes: Iterable[ast.AST] = getattr(signs_in(self.module), self.kind)
        return next(_in_default_graph(nodes) if self.in_default_graph else iter(nodes))


@dataclass(frozen=True)
class EverySign:
    """All the signs of some kinds in some files, which are as lazy."""

    firsts: tuple[Sign, ...]

    def __bool__(self) -> bool:
        return bool(self.firsts)

    def __iter__(self) -> Iterator[ast.AST]:
        return (node for one in self.firsts for node in getattr(signs_in(one.module), one.kind))


@dataclass(frozen=True, eq=False)
class Program:
    files: tuple[Path, ...]
    """In the order in which their code runs, so the entry point is last."""
    graph_code: EverySign
    """What needs a graph, be it the default one or its own."""
    needs_graph: Sign | None
    """The first thing that needs eager execution off in the whole process."""
    needs_eager: Sign | None
    keras_loop: Sign | None
    keras_layers: EverySign
    switches: EverySign
    disables_v2_behavior: bool

    @property
    def keras_layer(self) -> bool:
        return bool(self.keras_layers)

    @property
    def is_graph(self) -> bool:
        """Whether eager execution should be off, and can be."""
        return self.needs_graph is not None and self.needs_eager is None

    @property
    def has_v1_behavior(self) -> bool:
        """Whether shapes and variables are of the old kind, once any missing switch is added."""
        if self.disables_v2_behavior:
            return True
        return self.is_graph and all(era_of(one.module).is_tf1 for one in self.switches.firsts)


def needs_graph(node: ast.AST) -> bool:
    """Whether Session code needs eager execution off, in any program that this node is part of."""
    return any(program.needs_graph for program in programs_of(module_of(node)))


def trains_with_keras(node: ast.AST) -> bool:
    """Whether any program that this node is part of calls Keras's `fit`, `predict` or their kin."""
    return any(program.keras_loop for program in programs_of(module_of(node)))


def is_tf1_graph(node: ast.AST) -> bool:
    """Whether this is TensorFlow 1 code of a program that runs with eager execution off."""
    return era_of(node).is_tf1 and any(p.is_graph for p in programs_of(module_of(node)))


def has_v1_behavior(node: ast.AST) -> bool:
    """Whether `disable_v2_behavior` is in force, or will be, wherever this node runs."""
    return _has_v1_behavior(module_of(node))


@summary
def _has_v1_behavior(module: Module) -> bool:
    return all(program.has_v1_behavior for program in programs_of(module))


def builds_a_graph(module: Module) -> bool:
    return not _kinds_in(module).isdisjoint(("graph", "session"))


def borrows_a_graph(program: Program, project: Project) -> bool:
    """Whether this is a library that never runs eagerly, and imports other programs' graph code."""
    modules = filter(None, map(project.module, program.files))
    shared = filter(builds_a_graph, modules)
    return not program.needs_eager and any(p.is_graph for m in shared for p in programs_of(m))


def unswitched_session_code(module: Module) -> ast.Call | None:
    """A call that cannot have run on TensorFlow 2, as nothing near it turns eager execution off.

    It dates code that an upgrade script has spelt with `compat.v1`, so it does not ask for eras.
    """
    in_v1 = (use for use in references(module) if use.name.startswith(V1))
    calls = [call_of(use.node) for use in in_v1 if _sign_of(use.name) == "session"]
    switches = (name.rpartition(".")[2] for name in rows("mode")["switch"])
    if not calls or any(is_in_code(word, module) for word in switches):
        return None
    working = (c for c in calls if c and not (refers_to(c.func, *SESSIONS) and is_idle(c)))
    reached = (c for c in working if not is_bypassed(c) and not is_after_mode_test(c))
    return next(filter(runs_on_default_graph, reached), None)


def programs_of(module: Module) -> list[Program]:
    return programs_in(module.project, module.group).get(module.path, [])


@query
def programs_in(project: Project, group: frozenset[Path]) -> dict[Path, list[Program]]:
    """The programs that each file is part of, among files that imports join."""
    orders = _run_orders(project, group)
    found: dict[Module, list[Program]] = {module: [] for module in chain(*orders)}
    signs: dict[str, dict[Module, Sign]] = defaultdict(dict)
    for module in found:
        for kind in _kinds_in(module):
            signs[kind][module] = Sign(module, kind)
    for modules in orders:
        program = _program(modules, signs)
        for module in modules:
            found[module].append(program)
    return {module.path: found[module] for module in found}


@query
def _run_orders(project: Project, group: frozenset[Path]) -> list[list[Module]]:
    modules = {path: module for path in sorted(group) if (module := project.module(path))}
    imports = project.imports
    imported = {other for path in modules for other in imports[path] if other != path}
    entries = {path for path in modules if path not in imported or _is_script(modules[path])}
    following = cache(lambda module: list(filter(None, map(project.module, _imports(module)))))
    orders, reached = [], set[Module]()
    for entry in sorted(modules, key=lambda path: path not in entries):
        # Files that only import each other have no entry point, so the first stands in.
        if entry in entries or modules[entry] not in reached:
            order = _run_order(modules[entry], following)
            orders.append(order)
            reached.update(order)
    return orders


@summary
def _is_script(module: Module) -> bool:
    return bool(module.reads("__name__") and module.literals("__main__"))


def _run_order(entry: Module, imports: Callable[[Module], list[Module]]) -> list[Module]:
    order, seen = [], {entry}
    stack = [(entry, iter(imports(entry)))]
    while stack:
        if following := next(filterfalse(seen.__contains__, stack[-1][1]), None):
            seen.add(following)
            stack.append((following, iter(imports(following))))
        else:
            order.append(stack.pop()[0])
    return order


@summary
def _imports(module: Module) -> list[Path]:
    """The files that a file imports, in its own order, each after the packages that hold it."""
    layout = module.project.layout
    statements: list[ast.stmt] = [*module.nodes(ast.Import), *module.nodes(ast.ImportFrom)]
    statements.sort(key=position)
    named = (sorted(layout.imported_files(module.path, text_of(s))) for s in statements)
    found = (path for files in named for file in files for path in layout.run_to_import(file))
    return list(dict.fromkeys(found))


def _program(modules: list[Module], signs: dict[str, dict[Module, Sign]]) -> Program:
    def every(kind: str) -> tuple[Sign, ...]:
        return tuple(filter(None, map(signs[kind].get, modules))) if signs[kind] else ()

    keras_loop, keras_layers = next(iter(every("keras")), None), every("layers")
    needs_eager = keras_loop or next(iter(every("eager")), None)
    graph_code, hints = every("session"), () if needs_eager or keras_layers else every("graph")
    if hints and (graph_code or not _is_beside_keras(hints[0].module)):
        graph_code += hints
    needing = filter(None, (_needing_graph(sign, bool(needs_eager)) for sign in graph_code))
    return Program(
        tuple([module.path for module in modules]),
        EverySign(graph_code),
        next(needing, None),
        needs_eager,
        keras_loop,
        EverySign(keras_layers),
        EverySign(every("switch")),
        bool(every(V2_OFF)),
    )


def _needing_graph(sign: Sign, needs_eager: bool) -> Sign | None:
    # TensorFlow 1 code takes its variables and shapes to be the old kind even in its own graph.
    if not needs_eager and era_of(sign.module).is_tf1:
        return sign
    uses_default = _uses_default_graph(sign.module, sign.kind)
    return replace(sign, in_default_graph=True) if uses_default else None


@summary
def _uses_default_graph(module: Module, kind: str) -> bool:
    return any(_in_default_graph(getattr(signs_in(module), kind)))


def _in_default_graph(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (n for n in nodes if n not in _graph_makers(module_of(n)) and not is_in_own_graph(n))


def _is_beside_keras(module: Module) -> bool:
    """Whether other modules of its package are for Keras, whose users need eager mode."""
    root = module.project.layout.import_root(module.path)
    return _package_uses_keras(module.project, root / module.path.relative_to(root).parts[0])


@summary
def _package_uses_keras(project: Project, package: Path) -> bool:
    paths = (path for path in project.layout.files_in(package) if "keras" in project.text(path))
    inside = filter(None, map(project.module, paths))
    return any(MODELLING.match(plain(name)) for m in inside for name in library_names(m))


@summary
def _kinds_in(module: Module) -> set[str]:
    signs = signs_in(module)
    names = (qualified(getattr(switch, "func", switch)) or "" for switch in signs.switch)
    kinds = {kind for kind, nodes in vars(signs).items() if nodes}
    return kinds | {V2_OFF} if any(name.endswith(f".{V2_OFF}") for name in names) else kinds


@query
def signs_in(module: Module) -> Signs:
    if is_support_file(module):
        return Signs()
    found: dict[str, list[Any]] = defaultdict(list)
    for reference in references(module):
        sign, node = _sign_of(reference.name), reference.node
        call = call_of(node)
        if sign is None or (call is None and sign != "layers") or is_bypassed(node):
            continue
        is_weak = is_in_support_cell(node) or (sign == "graph" and not era_of(node).is_tf1)
        is_weak = is_weak or (sign in ("session", "graph") and is_after_mode_test(node))
        if not is_weak and not (call and plain(reference.name) in SESSIONS and is_idle(call)):
            found[sign].append(call or node)
    found["session"] += _saver_calls(module) + _graph_makers(module)
    found["keras"] = _keras_loops(module)
    return Signs(**{sign: tuple(nodes) for sign, nodes in found.items()})


@cache
def _sign_of(name: str) -> str | None:
    if KERAS.match(name):
        return "layers" if canonical(LAYER) in lineage(name) else None
    table = {f"tensorflow.{key}": sign for sign, keys in rows("mode").items() for key in keys}
    row = longest_match(table, name) if is_tensorflow(name) else None
    return row[0] if row else None


def _saver_calls(module: Module) -> list[ast.AST]:
    """With eager execution on, a Saver only works while its graph is the default."""
    methods = [*module.attributes("save"), *module.attributes("restore")]
    if not methods or not module.project.mentioning("Saver", near=module):
        return []
    calls = filter(None, (call_of(m) for m in methods if is_instance(m.value, SAVER)))
    return [call for call in calls if call.args and constant(call.args[0]) is not None]


@query
def _graph_makers(module: Module) -> list[ast.AST]:
    return _test_sessions(module) + _estimator_code(module)


def _test_sessions(module: Module) -> list[ast.AST]:
    """The Sessions of `tf.test.TestCase`, which today make a graph only for their block."""
    methods = (method for name in TEST_SESSIONS for method in module.attributes(name))
    calls = [call for method in methods if (call := call_of(method)) and era_of(call).is_tf1]
    return [
        call
        for call in calls
        if (cls := enclosing(call, ast.ClassDef)) and derives_from(cls, "tensorflow.test.TestCase")
    ]


def _estimator_code(module: Module) -> list[ast.AST]:
    """An Estimator makes its own graphs. These names stay the same once they are support code."""
    words = [*ESTIMATORS, *map(name_in_cell, ESTIMATORS)]
    names = chain(*map(module.attributes, words), *map(module.reads, words))
    return [call for name in names if (call := call_of(name)) and not is_in_support_cell(name)]


def _keras_loops(module: Module) -> list[ast.AST]:
    methods = [method for name in KERAS_LOOPS for method in module.attributes(name)]
    if not methods or not module.project.mentioning("keras", near=module):
        return []
    return [
        call for method in methods if (call := call_of(method)) and _is_keras_loop(method, call)
    ]


def _is_keras_loop(method: ast.Attribute, call: ast.Call) -> bool:
    if is_instance(method.value, MODEL):
        return True
    is_telling = "_" in method.attr or any(k.arg in ("epochs", "nb_epoch") for k in call.keywords)
    names = (canonical(reference.name) for reference in references(module_of(call)))
    return is_telling and is_untraced(Value(method.value)) and any(map(KERAS.match, names))
