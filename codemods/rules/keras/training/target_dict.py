"""A model with one output no longer takes its targets in a dict, under the output's name.

One with a list of outputs still does, but takes its sample weights only in a list.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.datasets import BATCHING, SAME_ELEMENTS, results_of_mapped, steps_of
from codemods.domain.keras.batches import batches_of
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.outputs import (
    has_one_output,
    several_outputs,
    size,
)
from codemods.edits import Quoted, Text, code, replace
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.containers import contents, held_by
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.placement import is_pure, unused_name
from codemods.infer.values import Value, returned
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
    weights = call.argument("sample_weight") if call else None
    if not (call and call.receiver and weights and may_be(weights, Kind.DICT)):
        return
    outputs = several_outputs(call)
    if outputs and outputs.is_functional and not outputs.is_dict:
        form = "[{weights}[{name}] for {name} in {model}.output_names]"
        name = unused_name("output_name", call.node)
        new: Text = code(form, weights=weights, name=name, model=call.receiver)
        if isinstance(weights.node, ast.Dict) and outputs.names:
            given = dict(zip(map(constant, weights.node.keys), weights.node.values, strict=True))
            if given.keys() == set(outputs.names):
                new = code("[{all}]", all=[given[name] for name in outputs.names])
        is_whole = must_be(weights, Kind.DICT) and size(weights) in (None, outputs.count)
        fix = Fix(replace(weights, new)) if is_whole and is_pure(call.receiver) else None
        message = "sample weights for a list of outputs must now be a list; give one for each"
        yield Finding(weights, message, fix)


def targets_of(call: Call) -> Iterator[Value]:
    if labels := call.argument("y"):
        yield labels
    validation = call.argument("validation_data")
    batches: list[Value] = [validation] if validation else []
    for data in filter(None, [call.argument("x", "generator"), validation]):
        batches += [*batches_of(data), *items_of_sequence(data), *elements(data)]
    for pair in (contents(found) for batch in batches for found in infer(batch)):
        if pair and pair.kind is tuple:
            yield from pair.at(1)


def elements(dataset: Value) -> Iterator[Value]:
    """Where the elements of a dataset are last spelt out."""
    for step, found in steps_of(dataset):
        if (call := as_call(found)) and step in ("map", "from_tensor_slices"):
            yield from results_of_mapped(call) if step == "map" else call.written[:1]
        if step not in (*SAME_ELEMENTS, *BATCHING):
            return


def items_of_sequence(data: Value) -> Iterator[Value]:
    for frame in functions(data.member("__getitem__")):
        yield from (Value(batch, frame) for batch in returned(frame.function))
