"""A model with one output no longer takes its targets in a dict, under the output's name.

One with a list of outputs still does, but takes its sample weights only in a list.
"""

import ast
from collections.abc import Iterator

from codemods.domain.data.datasets import BATCHING, SAME_ELEMENTS, results_of_mapped, steps_of
from codemods.domain.keras.batches import batches_of
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.outputs import MAPPINGS, has_one_output, is_a, several_outputs, size
from codemods.edits import Text, code, replace
from codemods.infer import infer
from codemods.infer.attributes import attribute
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.placement import is_pure, unused_name
from codemods.infer.values import Value, returned
from codemods.rule import Finding, Fix, Rule

rule = Rule("target-dict", __doc__)

METHODS = ("fit", "evaluate", "train_on_batch", "test_on_batch")


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
@rule.on_method("keras.Model.fit_generator", "keras.Model.evaluate_generator")
def named_targets(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    for targets in targets_of(call) if call and call.receiver else ():
        match [found.node for found in infer(targets)]:
            case [ast.Dict([ast.Constant() as key], [value]) as whole]:
                if call and call.receiver and has_one_output(call.receiver):
                    new = value if whole is targets.node else code("{y}[{key}]", y=targets, key=key)
                    message = "a model with one output no longer takes a dict; pass what it holds"
                    yield Finding(targets, message, Fix(replace(targets, new)))


@rule.on_method(*(f"keras.Model.{method}" for method in METHODS))
def named_weights(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    weights = call.argument("sample_weight") if call else None
    if not (call and call.receiver and weights and is_a(weights, MAPPINGS)):
        return
    outputs = several_outputs(call)
    if outputs and outputs.is_functional and not outputs.is_dict:
        form = "[{weights}[{name}] for {name} in {model}.output_names]"
        name = unused_name("output_name", call.node)
        new: Text = code(form, weights=weights, name=name, model=call.receiver)
        if isinstance(weights.node, ast.Dict) and outputs.names:
            given = dict(zip(map(constant, weights.node.keys), weights.node.values, strict=True))
            new = code("[{all}]", all=[given[name] for name in outputs.names if name in given])
        is_whole = size(weights) in (None, outputs.count) and is_pure(call.receiver)
        message = "sample weights for a list of outputs must now be a list; give one for each"
        yield Finding(weights, message, Fix(replace(weights, new)) if is_whole else None)


def targets_of(call: Call) -> Iterator[Value]:
    yield from filter(None, [call.argument("y")])
    for data in filter(None, [call.argument("x", "generator"), call.argument("validation_data")]):
        is_pair = data.node is getattr(call.argument("validation_data"), "node", None)
        for batch in [
            *batches_of(data),
            *items_of_sequence(data),
            *elements(data),
            *[data] * is_pair,
        ]:
            pairs = ((pair, pair.node) for pair in infer(batch))
            yield from (
                p.at(n.elts[1]) for p, n in pairs if isinstance(n, ast.Tuple) and n.elts[1:]
            )


def elements(dataset: Value) -> Iterator[Value]:
    """Where the elements of a dataset are last spelt out."""
    for step, found in steps_of(dataset):
        if (call := as_call(found)) and step in ("map", "from_tensor_slices"):
            yield from results_of_mapped(call) if step == "map" else call.written[:1]
        if step not in (*SAME_ELEMENTS, *BATCHING):
            return


def items_of_sequence(data: Value) -> Iterator[Value]:
    for method in (m for made in infer(data) for m in attribute(made, "__getitem__")):
        if isinstance(method.node, ast.FunctionDef):
            yield from (Value(batch, method.frame) for batch in returned(method.node))
