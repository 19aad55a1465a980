"""Which TensorFlow 1 names need `compat.v1`, and where one import can give it to all of them."""

import ast
from functools import cache

from codemods.api.aliases import KERAS, V1, is_tensorflow, plain
from codemods.api.moves import longest_match, rejects_keyword, rows, successor
from codemods.api.snapshot import PRIVATE, TODAY
from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.graphs.relocation import references_through
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.project.era import era_of
from codemods.project.guards import is_bypassed
from codemods.project.names import externals
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.project.references import Reference, references
from codemods.syntax.tree import call_of, module_of, parent

MOSTLY_GONE = ("tensorflow", "tensorflow.train", "tensorflow.summary")
FEW = 8
"""Past this many `compat.v1` prefixes, the import also suits a script that builds no graph."""


def in_v1(name: str) -> str:
    return V1 + plain(name).removeprefix("tensorflow")


@cache
def is_bare(name: str) -> bool:
    """Whether a name is spelt as in TensorFlow 1, where today it means the TensorFlow 2 form."""
    is_core = is_tensorflow(name) and not KERAS.match(name) and not PRIVATE.match(name)
    return is_core and plain(name) == name


@cache
def other_meaning(name: str) -> str | None:
    """How today's name differs from TensorFlow 1's, whatever its arguments."""
    row = longest_match(rows("other_meaning"), name)
    return row[0] if row and is_bare(name) and TODAY.has(in_v1(name)) else None


@cache
def other_meaning_in_graph(name: str) -> str | None:
    """How today's name differs in ways that only Session code can tell."""
    row = longest_match(rows("other_meaning_in_graph"), name)
    return row[0] if row and is_bare(name) and TODAY.has(in_v1(name)) else None


def is_tf1_call(call: Call) -> bool:
    """Whether a call means the TensorFlow 1 function, yet will go on reaching today's."""
    if not era_of(call.node).is_tf1 or not is_bare(call.name or ""):
        return False
    return not any(moves_to_v1(external.via) for external in externals(call.node.func))


def moves_to_v1(alias: ast.alias) -> bool:
    """Whether `import tensorflow as tf` is best changed to `import tensorflow.compat.v1 as tf`."""
    if alias.name != "tensorflow" or not alias.asname or not era_of(alias).is_tf1:
        return False
    return _moves_to_v1(module_of(alias), alias)


@query
def _moves_to_v1(module: Module, alias: ast.alias) -> bool:
    uses = [use for use in references_through(alias) if not is_bypassed(use.node)]
    prefixes = sum(map(_needs_v1, uses))
    if not prefixes or any(map(_needs_v2, uses)) or is_upgraded(module):
        return False
    programs = programs_of(module)
    if any(program.graph_code for program in programs):
        return True
    return prefixes > FEW and not any(p.needs_eager or p.keras_layer for p in programs)


def _needs_v1(use: Reference) -> bool:
    if other_meaning(use.name) or other_meaning_in_graph(use.name):
        return True
    is_gone = use.missing is not None and (successor(use.name) or "").startswith(V1)
    return is_gone or is_searched_for_v1(use)


def is_searched_for_v1(use: Reference) -> bool:
    """Whether `getattr` may look in this module for a name that only `compat.v1` has as it was."""
    match parent(use.node):
        case ast.Call(ast.Name("getattr" | "hasattr" as function), [module, key, *default]) if (
            module is use.node
        ):
            # A name that is spelt out, with a way round its absence, suits any version.
            is_guard = isinstance(key, ast.Constant) and (function == "hasattr" or default)
            keys = [] if is_guard or not is_bare(use.name) else [*map(constant, infer(key))]
        case _:
            return False
    names = (f"{use.name}.{key}" for key in keys if isinstance(key, str))
    if any(other_meaning(n) or (TODAY.has(in_v1(n)) and not TODAY.has(n)) for n in names):
        return True
    return UNKNOWN in keys and (use.name in MOSTLY_GONE or other_meaning(use.name) is not None)


def _needs_v2(use: Reference) -> bool:
    if not is_bare(use.name) or use.missing:
        return False
    call, old = call_of(use.node), in_v1(use.name)
    keywords = [keyword.arg for keyword in call.keywords if keyword.arg] if call else []
    is_lost = any(rejects_keyword(old, k) and not rejects_keyword(use.name, k) for k in keywords)
    return is_lost or TODAY.missing_part(old) is not None


@query
def is_upgraded(module: Module) -> bool:
    """Whether a script or a person has put `compat.v1` before each name that needs it."""
    uses = [use for use in references(module) if use.imported == "tensorflow"]
    left = (use for use in uses if use.missing and is_bare(use.name))
    is_done = not any(TODAY.has(in_v1(use.name)) for use in left)
    return is_done and any(use.name.startswith(V1) for use in uses)
