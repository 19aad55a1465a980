"""Masks get lost on their way through a model, so padding is taken for data.

- Recurrent layers and `TimeDistributed` no longer hand their mask on, to a second recurrent layer,
  a pooling layer or the loss.
- A layer that is called with several tensors no longer gets the mask of the first. That holds for
  a decoder with an `initial_state`, and for custom layers.
- `MultiHeadAttention` takes the masks off the tensors that it is given. So a residual sum lacks its
  mask, and the second layer of a decoder attends to the padding of the source.
- `Precision`, `AUC`, the IoU metrics and the project's own no longer get the mask of the output.

The fix uses subclasses of the same names that keep the mask. A custom layer gets a parameter
such as `inputs_mask`, which Keras fills in.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import canonical, is_class, lineage
from codemods.api.signature import Signature
from codemods.domain.keras.masks import (
    RECURRENT,
    applications,
    applications_of_class,
    folding_class,
    has_masked_output,
    has_masks,
    is_given_mask,
    makes_masks,
    receives_mask,
    returns_sequences,
    wraps_a_source,
)
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.standalone import is_standalone_before
from codemods.edits import add_parameter, code, insert_before, replace
from codemods.infer.callees import project_class
from codemods.infer.callers import callers
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.instances import LAYER, METRIC, classes_of
from codemods.infer.values import Value
from codemods.project.classes import find_method, library_bases, own_method
from codemods.project.era import era_of
from codemods.project.mentions import mentions
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions, reads_of
from codemods.syntax.tree import (
    call_given,
    call_of,
    contains,
    enclosing,
    function_of,
    module_of,
    parent,
    walk,
)

rule = Rule("dropped-mask", __doc__)

AVERAGING = "keras.metrics.MeanMetricWrapper"
TIME_DISTRIBUTED = "keras.layers.TimeDistributed"


@rule.on_call(*RECURRENT, "keras.layers.Bidirectional", TIME_DISTRIBUTED)
def masked_sequence(call: Call) -> Iterator[Finding]:
    name, callee, cls = str(call.name).rpartition(".")[2], call.node.func, project_class(call)
    if not era_of(callee).is_legacy or (cls and find_method(cls, "supports_masking")):
        return
    is_wrapper = call.calls(TIME_DISTRIBUTED)
    if receives_mask(call) or (is_wrapper and (wraps_a_source(call) or is_given_mask(call))):
        if is_wrapper or returns_sequences(call) or _gets_more_tensors(call):
            is_early = name == "Bidirectional" and is_standalone_before(callee, "2.3")
            own = folding_class(call) if is_wrapper else f"Standalone{name}" if is_early else name
            new = code(f"$support.{own}")
            fix = Fix(replace(callee, new)) if qualified(callee) else None
            cause = f"{name} now drops the mask, so padding is taken for data"
            yield Finding(call, f"{cause}; pass mask= to it and to what follows", fix, silent=True)


@rule.on_call("keras.layers.MultiHeadAttention")
def taken_off(call: Call) -> Iterator[Finding]:
    callee = call.node.func
    if not (era_of(callee).is_legacy and qualified(callee) and makes_masks(module_of(callee))):
        return
    if any(_is_used_again(given.node, one) for one in applications(call) for given in one.written):
        fix = Fix(replace(callee, code("$support.MultiHeadAttention")))
        cause = "MultiHeadAttention now takes the masks off its inputs, so later layers lack them"
        yield Finding(call, f"{cause}; pass it copies that you give the masks", fix, silent=True)


def _is_used_again(tensor: ast.AST, taker: Call, depth: int = 3) -> bool:
    """Whether another layer may get the same tensor. An operator would drop its mask anyway."""
    if isinstance(tensor, ast.Attribute | ast.Subscript):
        return True
    if not isinstance(tensor, ast.Name) or {"mask", "training"} & set(tensor.id.split("_")):
        return False
    bindings, loop = definitions(tensor), enclosing(tensor, ast.For)
    if loop and not any(contains(loop, binding) for binding in bindings):
        return True
    reads = (r for binding in bindings for r in reads_of(binding) if not contains(taker.node, r))
    if any(map(_goes_to_a_layer, reads)):
        return True
    given = (pair for b in bindings if isinstance(b, ast.arg) for pair in _given_for(b))
    return any(not depth or _is_used_again(*pair, depth - 1) for pair in given)


def _goes_to_a_layer(read: ast.expr) -> bool:
    above = parent(read)
    taker = call_given(above if isinstance(above, ast.List | ast.Tuple) else read)
    name = qualified(taker.func) if taker else None
    return taker is not None and (name is None or ".layers." in name)


def _given_for(parameter: ast.arg) -> Iterator[tuple[ast.AST, Call]]:
    """What the callers of its function pass for it."""
    function, cls = function_of(parameter), enclosing(parameter, ast.ClassDef)
    calls = [as_call(frame.site) for frame in callers(function)] if function else []
    place = None
    if function and cls and function is own_method(cls, "call") and parameter in function.args.args:
        place = function.args.args.index(parameter) - 1
        calls = list(applications_of_class(cls))
    for call in filter(None, calls):
        if given := call.argument(parameter.arg, position=place):
            yield given.node, call


@rule.on_method("keras.Model.compile")
def in_metrics(call: Call) -> Iterator[Finding]:
    lists = [given for name in ("metrics", "weighted_metrics") if (given := call.argument(name))]
    if not (lists and call.receiver and has_masks(module_of(call.node))):
        return
    metrics = [metric for given in lists for metric in leaves(given) if _ignores_mask(metric)]
    if metrics and era_of(call.node).is_legacy and has_masked_output(call.receiver):
        for metric in metrics:
            is_listed = isinstance(parent(metric.node), ast.List) and isinstance(
                metric.node, ast.Call
            )
            fix = Fix(replace(metric, code("$support.MaskedMetric({metric})", metric=metric)))
            message = "this metric now counts the masked steps too; give them a sample weight of 0"
            yield Finding(
                metric, message, fix if is_listed else None, silent=True, training_only=True
            )


def _ignores_mask(metric: Value) -> bool:
    """Only the metrics that average a function still look for a mask."""
    if isinstance(name := constant(metric), str):
        kinds = lineage(f"keras.metrics.{name}") if is_class(f"keras.metrics.{name}") else []
    else:
        classes = filter(None, classes_of(metric))
        kinds = [kind for cls in classes for base in library_bases(cls) for kind in lineage(base)]
    is_done = isinstance(metric.node, ast.Call) and support_name(metric.node.func) == "MaskedMetric"
    return canonical(METRIC) in kinds and canonical(AVERAGING) not in kinds and not is_done


@rule.on_subclass(LAYER)
def custom_layer(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    if method is None or not era_of(cls).is_legacy or _finds_mask_itself(method):
        return
    signature = Signature.of(method.args)
    made = (Call(call) for mention in mentions(cls) if (call := call_of(mention)))
    inputs = next(iter(signature.positional[1:]), "")
    if signature.names(f"{inputs}_mask"):
        return  # Today's Keras fills that in.
    if signature.names("mask") and any(receives_mask(m) and _gets_more_tensors(m) for m in made):
        first = method.body[bool(ast.get_docstring(method))]
        taken = insert_before(first, code(f"if mask is None:\n    mask = {inputs}_mask"))
        fix = Fix(add_parameter(method, f"{inputs}_mask=None"), taken)
        cause = "a layer that is called with several tensors no longer gets the first one's mask"
        yield Finding(method, f"{cause}; pass mask= to it", fix, silent=True)


def _finds_mask_itself(method: ast.FunctionDef) -> bool:
    words = [a.attr for a in walk(method, ast.Attribute)]
    return "_keras_mask" in [*words, *(literal.value for literal in walk(method, ast.Constant))]


def _gets_more_tensors(layer: Call) -> bool:
    masks = ((call, call.argument("mask")) for call in applications(layer))
    unmasked = (call for call, mask in masks if mask is None or constant(mask) is None)
    others = (given for call in unmasked for given in call.written[1:])
    return any(one.keyword != "training" and not _is_literal(constant(one)) for one in others)


def _is_literal(known: object) -> bool:
    return known is not UNKNOWN and not isinstance(known, tuple)
