"""A TensorFlow 1 name still exists, but now stands for something else.

`tf.where` no longer picks rows, `tf.image.resize` samples other pixels, `tf.summary.scalar` writes
at once, and `tf.losses` is now Keras's. The old function is under `compat.v1`.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_module, plain
from codemods.api.moves import current_name
from codemods.api.snapshot import TF1_15, TF2_15, TODAY
from codemods.domain.graphs.compat_v1 import (
    in_v1,
    is_searched_for_v1,
    is_upgraded,
    moves_to_v1,
    other_meaning,
    other_meaning_in_graph,
)
from codemods.domain.graphs.graph_mode import is_tf1_graph, programs_of
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.containers import contents
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.values import Value, returned
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent

rule = Rule("changed-meaning", __doc__)

ELEMENTWISE = ("is_nan", "is_inf", "is_finite", "zeros_like", "ones_like", "abs", "logical_not")
COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")


@rule.on_reference(when=lambda name: other_meaning(name) or other_meaning_in_graph(name))
def changed(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, reference.name
    cause = other_meaning(name) or other_meaning_in_graph(name)
    if isinstance(node, ast.alias) or is_module(name):
        return
    matters = is_from_tf1(node) if other_meaning(name) else matters_to_graph(reference)
    call = call_of(node)
    matters = matters or (call is not None and era_of(node).is_tf1 and differs_eagerly(Call(call)))
    if matters and not (call and means_the_same(name, call)) and not moves_to_v1(reference.via):
        yield Finding(
            node,
            f"{name} {cause}; use {in_v1(name)}",
            Fix(replace(node, code(f"${in_v1(name)}"))),
            covers=call.keywords if call else (),
            silent=not reference.missing,
        )


@rule.on_reference(when=lambda name: name.startswith(("tensorflow.losses.", "tensorflow.metrics.")))
def keras_by_its_short_name(reference: Reference) -> Iterator[Finding]:
    """In TensorFlow 2, `tf.losses.mean_squared_error` was Keras's, not the one in `compat.v1`."""
    node, name = reference.node, reference.name
    if not reference.missing:
        return
    era, new = era_of(node), current_name(name.replace("tensorflow", "tensorflow.keras", 1))
    if (
        not is_from_tf1(node)
        and not isinstance(node, ast.alias)
        and TF2_15.has(name)
        and TODAY.has(new)
    ):
        is_sure = era.since("2.0") or not TF1_15.has(name)
        assumes = None if is_sure else "the code was written for TensorFlow 2"
        fix = Fix(replace(node, code(f"${new}")), assumes=assumes)
        yield Finding(node, f"{name} has moved; use {new}", fix)


@rule.on_reference(when=is_module)
def searched_by_name(reference: Reference) -> Iterator[Finding]:
    node, name = reference.node, reference.name
    if era_of(node).is_tf1 and is_searched_for_v1(reference) and not moves_to_v1(reference.via):
        message = f"{name} has lost names that may be looked up here; look in {in_v1(name)}"
        yield Finding(node, message, Fix(replace(node, code(f"${in_v1(name)}"))))


@rule.on_reference("tensorflow.Tensor")
def exact_type(reference: Reference) -> Iterator[Finding]:
    match test := parent(reference.node):
        case ast.Compare(ast.Call(ast.Name("type"), [value]), [op], [_]) if era_of(test).is_tf1:
            negation = "not " * isinstance(op, ast.NotEq | ast.IsNot)
            new = code(f"{negation}$tensorflow.is_symbolic_tensor({{value}})", value=value)
            message = "a graph's tensors are now of a subclass; use tf.is_symbolic_tensor"
            yield Finding(test, message, Fix(replace(test, new)), silent=True)


def differs_eagerly(call: Call) -> bool:
    """Whether the call meets one of the differences that do not need a Session to show."""
    match call.name:
        case "tensorflow.while_loop":
            is_kept = constant(call.argument("return_same_structure")) is True
            return not is_kept and may_be_list_of_one(call.argument("loop_vars"))
        case "tensorflow.cond":
            branch = call.argument("true_fn", "fn1")
            frames = functions(branch) if branch else []
            return any(
                may_be_list_of_one(Value(r, f)) for f in frames for r in returned(f.function)
            )
        case "tensorflow.nn.embedding_lookup" if params := call.argument("params"):
            return may_be(params, Kind.SEQUENCE)
    return False


def may_be_list_of_one(value: Value | None) -> bool:
    options = filter(None, map(contents, infer(value))) if value else ()
    return any(
        held.kind in (list, tuple) and len(held.sure) <= 1 <= len(held.entries) for held in options
    )


def is_from_tf1(node: ast.AST) -> bool:
    era = era_of(node)
    return era.is_tf1 or (not era.since("2.0") and lacks_switch(node))


def lacks_switch(node: ast.AST) -> bool:
    """Session code with no switch has never run on TensorFlow 2, however it is spelt."""
    return any(p.is_graph and not p.switches for p in programs_of(module_of(node)))


def matters_to_graph(reference: Reference) -> bool:
    node = reference.node
    if reference.name == "tensorflow.Variable" and call_of(node) and lacks_switch(node):
        return True
    # An upgrade script has seen to the others.
    return era_of(node).is_tf1 and not is_upgraded(module_of(node)) and is_tf1_graph(node)


def means_the_same(name: str, call: ast.Call) -> bool:
    if name == "tensorflow.device":
        return bool(call.args) and must_be(call.args[0], Kind.TEXT | Kind.NONE)
    return name == "tensorflow.where" and selects_elements(call)


def selects_elements(where: ast.Call) -> bool:
    """Whether the condition plainly has the shape of the values, so that both forms agree."""
    if len(where.args) != 3:
        return len(where.args) + len(where.keywords) == 1 and not any(
            isinstance(argument, ast.Starred) for argument in where.args
        )
    condition, *values = map(shape_givers, where.args)
    return any(condition & value for value in values)


def shape_givers(node: ast.expr) -> set[str]:
    """The expressions that this one is at least as big as."""
    parts: list[ast.expr] = []
    match node:
        case ast.Compare(left=left, comparators=others):
            parts = [left, *others]
        case ast.UnaryOp(operand=operand):
            parts = [operand]
        case ast.Call(func=func, args=args):
            name = plain(qualified(func) or "").rpartition(".")[2]
            parts = args[:2] if name in COMPARISONS else args[:1] if name in ELEMENTWISE else []
        case ast.Constant():
            return set()
    return {ast.dump(node)}.union(*map(shape_givers, parts))
