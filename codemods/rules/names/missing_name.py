"""A name does not exist in today's TensorFlow, and nothing is known to be the same.

This is the net under all other rules: whatever the snapshot of today's API lacks is reported.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from codemods.api.aliases import is_class, is_module, is_tensorflow, lineage, plain, symbols
from codemods.api.moves import advice, lost_members, rows, successor
from codemods.api.snapshot import LEGACY, TODAY
from codemods.domain.graphs.compat_v1 import is_searched_for_v1
from codemods.domain.graphs.relocation import (
    import_target,
    is_caused_elsewhere,
    is_exported,
    is_lost,
    mentions_of,
)
from codemods.domain.keras.custom_layers import is_librarys
from codemods.edits import code, delete, replace
from codemods.infer.indirect import members_read
from codemods.infer.models.instances import (
    DATASET,
    MODEL,
    OPTIMIZER,
    classes_of,
    is_within_reach,
)
from codemods.project.classes import library_bases
from codemods.project.era import era_of
from codemods.project.guards import is_bypassed
from codemods.project.members import outside_stores
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import call_of, module_of, parent, scope_of

rule = Rule("missing-name", __doc__, generic=True)

GONE = "does not exist in today's TensorFlow"
OTHER_KERAS = "belongs to a private copy of Keras 2, which does not work with today's Keras"
NO_ADVICE = "port this use by hand, and check the result with `tfmod verify`"


@rule.on_reference(when=is_tensorflow)
def missing(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, reference.name
    if not is_lost(reference) or is_caused_elsewhere(reference):
        return
    if import_target(node) if isinstance(node, ast.alias) else successor(name):
        return
    if is_added_by_project(reference.missing or "", node):
        return
    cause, uses = f"{name} {GONE if reference.missing else OTHER_KERAS}", mentions_of(reference)
    if not uses and (idle := idle_binding(reference)):
        kind = "import" if idle is node else "line"
        yield Finding(node, f"{cause}; remove the {kind}, which nothing uses", Fix(delete(idle)))
    else:
        yield Finding(node, f"{cause}; {advice(name) or NO_ADVICE}", unless_covered=uses)


@rule.on_reference(when=is_module)
def taken_from_a_module(reference: Reference) -> Iterator[Finding]:
    """As in `getattr(layers, kind)`, or in `backend.name` where `backend` is a parameter."""
    module = reference.node
    if isinstance(module, ast.alias) or reference.missing or is_bypassed(module):
        return
    if era_of(module).is_tf1 and is_searched_for_v1(reference):
        return  # The whole module moves to `compat.v1`.
    for node, name in members_read(module, reference.name):
        is_gone = not TODAY.has(name) and any(symbols(name, LEGACY))
        if is_gone and not has_way_round(node) and not is_added_by_project(name, node):
            step = f"use {new}" if (new := successor(name)) else advice(name) or NO_ADVICE
            yield respelt(node, name) or Finding(node, f"{name} {GONE}; {step}")


def respelt(node: ast.expr, name: str) -> Finding | None:
    """The whole of `module.a.b` by its new name, where a variable holds the module."""
    if not isinstance(node, ast.Attribute):
        return None
    assumes = f"{ast.unparse(node.value)} is always {name.rpartition('.')[0]}"
    while isinstance(above := parent(node), ast.Attribute) and not successor(name):
        node, name = above, f"{name}.{above.attr}"
    if (new := successor(name)) is None or is_module(new) or TODAY.missing_part(new):
        return None
    fix = Fix(replace(node, code(f"${new}")), assumes=assumes)
    return Finding(node, f"{name} {GONE}; use {new}", fix)


def has_way_round(lookup: ast.expr) -> bool:
    """Whether `getattr` has a default, or the code asks `hasattr` first."""
    if not isinstance(lookup, ast.Call):
        return isinstance(getattr(lookup, "ctx", None), ast.Store)
    tests = filter(None, map(call_of, module_of(lookup).reads("hasattr")))
    given = list(map(ast.dump, lookup.args))
    return len(given) > 2 or any(list(map(ast.dump, test.args)) == given for test in tests)


def is_added_by_project(missing: str, place: ast.AST) -> bool:
    """As `tf.GraphKeys.INPUTS = "inputs"` adds a name."""
    owner, _, name = plain(missing).rpartition(".")
    stores = outside_stores(module_of(place), name) if name else []
    return any(plain(qualified(store.value) or "") == owner for store in stores)


def idle_binding(reference: Reference) -> ast.alias | ast.Assign | None:
    """The import, or the `slim = tf.contrib.slim`, if only its own file could have used it."""
    node, above = reference.node, parent(reference.node)
    # The uses of a star import can be told only where a snapshot lists what the module held.
    if isinstance(node, ast.alias):
        is_known = node.name != "*" or is_module(reference.name)
        return node if is_known and not is_exported(node) else None
    match above:
        case ast.Assign(targets=[ast.Name() as target]) if is_module(reference.name):
            is_global = scope_of(target) is module_of(target).scope
            return above if is_global and not is_exported(target) and not reads_of(target) else None
    return None


@cache
def losers() -> dict[str, list[str]]:
    """The classes that have lost each member."""
    families = ("keras.layers", "keras.callbacks", "keras.metrics", "tensorflow.distribute")
    classes = [f"{family}.{name}" for family in families for name in TODAY.members(family)]
    found = defaultdict(list)
    for cls in (MODEL, "keras.Sequential", OPTIMIZER, DATASET, "keras.losses.Loss", *classes):
        for member in lost_members(cls).difference(rows("members")["set_at_run_time"]):
            found[member].append(cls)
    return found


@rule.on_attribute(when=lambda name: name in losers())
def missing_member(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Load) or not has_loser(module_of(node), node.attr):
        return
    is_set_by_hand = any(
        isinstance(a.ctx, ast.Store) for a in module_of(node).attributes(node.attr)
    )
    if is_set_by_hand or not is_librarys(node):
        return
    classes = [base for cls in classes_of(node.value) if cls for base in library_bases(cls)]
    classes = [cls for cls in classes if is_tensorflow(cls) and is_class(cls)]
    if classes and all(has_lost(cls, node.attr) for cls in classes):
        name = f"{classes[0]}.{node.attr}"
        ancestors = (ancestor for ancestor in lineage(classes[0]) if ".contrib." not in ancestor)
        tips = (advice(f"{ancestor}.{node.attr}") for ancestor in ancestors)
        next_step = next(filter(None, tips), NO_ADVICE)
        yield Finding(node, f"{name} {GONE}; {next_step}")


@memoized
def has_loser(module: Module, member: str) -> bool:
    return is_within_reach(module, *losers()[member])


def has_lost(cls: str, member: str) -> bool:
    is_today = any(symbols(cls, [TODAY]))
    has_it = any(symbols(f"{cls}.{member}", [TODAY]))
    return is_today and not has_it and any(symbols(f"{cls}.{member}", LEGACY))
