"""A model with one output no longer takes its targets in a dict, under the output's name.

One with a list of outputs still does, but with sample weights it takes both only in lists.
Nor does it take one array for all its outputs.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.datasets import BATCHING, SAME_ELEMENTS, results_of_mapped, steps_of
from codemods.domain.data.shapes import shape_of
from codemods.domain.keras.batches import batches_of, items_of_sequence
from codemods.domain.keras.model_calls import calls_on, on_model
from codemods.domain.keras.outputs import (
    Outputs,
    has_one_output,
    is_metric,
    several_outputs,
    size,
)
from codemods.edits import Code, Quoted, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.containers import contents, held_by
from codemods.infer.entries import Contents
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import portable, unused_name
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("target-dict", __doc__)

METHODS = ("fit", "evaluate", "train_on_batch", "test_on_batch")


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
@rule.on_method("keras.Model.fit_generator", "keras.Model.evaluate_generator")
def named_targets(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    if call is None or call.receiver is None:
        return
    for targets in targets_of(call):
        is_named = infer(targets).may(lambda one: must_be(one, Kind.DICT) and size(one) == 1)
        if is_named and has_one_output(call.receiver):
            message = "a model with one output no longer takes a dict; pass what it holds"
            yield Finding(targets, message, unwrapped(targets))


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def one_for_all(call: Call) -> Iterator[Finding]:
    targets = call.arguments.get("y")
    if targets and era_of(call.node).is_legacy and (outputs := several_outputs(call)):
        is_array = must_be(targets, Kind.ARRAY | Kind.TENSOR) or (
            not may_be(targets, Kind.CONTAINER) and shape_of(targets)
        )
        losses = (
            one.argument("loss", position=1) for one in calls_on(call.receiver or call, "compile")
        )
        if (
            is_array
            and outputs.count
            and any(loss and infer(loss).must(is_metric) for loss in losses)
        ):
            fix = Fix(replace(targets, code(f"[{{y}}] * {outputs.count}", y=targets)))
            message = "one array is no longer the target of every output; repeat it"
            yield Finding(targets, message, None if outputs.is_dict else fix)


def unwrapped(targets: Value) -> Fix | None:
    held = held_by(targets)
    if held is None or held.length != 1:
        return None
    match targets.node, *held.sure:
        case ast.Dict([ast.expr()], [value]), _:
            return Fix(replace(targets, value))
        case _, str(key):
            return Fix(replace(targets, code("{y}[{key}]", y=targets, key=Quoted(key))))
    return None


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def named_weights(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    if call is None or call.receiver is None:
        return
    for parts in weighted_targets(call):
        named = [part for part in parts if may_be(part, Kind.DICT)]
        outputs = several_outputs(call) if named else None
        if outputs and outputs.is_functional and not outputs.is_dict:
            lists = [in_order(part, call.receiver, outputs) for part in named]
            edits = [replace(part, new) for part, new in zip(named, lists, strict=True) if new]
            cause = "with sample weights, a list of outputs now takes targets and weights in lists"
            fix = Fix(*edits) if all(lists) else None
            yield Finding(named[-1], f"{cause}; give one for each output", fix)


def in_order(named: Value, model: Value, outputs: Outputs) -> Code | None:
    """A dict by output as a list, with None for an output that it leaves out."""
    if isinstance(named.node, ast.Dict) and outputs.names:
        given = dict(zip(map(constant, named.node.keys), named.node.values, strict=True))
        if given.keys() <= set(outputs.names):
            return code("[{all}]", all=[given.get(name, "None") for name in outputs.names])
    if must_be(named, Kind.DICT) and portable(model, named.node):
        name = unused_name("output_name", named.node)
        entry = f"[{name}]" if size(named) in (None, outputs.count) else f".get({name})"
        form = f"[{{named}}{entry} for {name} in {{model}}.output_names]"
        return code(form, named=named, model=model)
    return None


def weighted_targets(call: Call) -> Iterator[list[Value]]:
    labels, weights = call.argument("y"), call.argument("sample_weight")
    if weights and constant(weights) is not None:
        yield [labels, weights] if labels else [weights]
    for batch in spelt_batches(call):
        if batch.length == 3 and constant(batch.at(2)[0]) is not None:
            yield [*batch.at(1), *batch.at(2)]


def targets_of(call: Call) -> Iterator[Value]:
    if labels := call.argument("y"):
        yield labels
    for batch in spelt_batches(call):
        yield from batch.at(1)


def spelt_batches(call: Call) -> Iterator[Contents]:
    validation = call.argument("validation_data")
    batches: list[Value] = [validation] if validation else []
    for data in filter(None, [call.argument("x", "generator"), validation]):
        batches += [*batches_of(data), *items_of_sequence(data), *elements(data)]
    held = (contents(found) for batch in batches for found in infer(batch))
    return (batch for batch in held if batch and batch.kind is tuple)


def elements(dataset: Value) -> Iterator[Value]:
    """Where the elements of a dataset are last spelt out."""
    for step, found in steps_of(dataset):
        if (call := as_call(found)) and step in ("map", "from_tensor_slices"):
            yield from results_of_mapped(call) if step == "map" else call.written[:1]
        if step not in (*SAME_ELEMENTS, *BATCHING):
            return
