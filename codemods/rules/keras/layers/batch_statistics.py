"""`BatchNormalization` takes its statistics differently in two places.

- Inside `TimeDistributed` it saw all the steps as one batch. Now it sees one step at a time, and
  updates its moving statistics for each. A layer there also loses its activity penalty, and adds
  any other loss once for each step.
- On images, `tf.keras` multiplied the moving variance by n/(n-1), for n values in a channel. After
  global pooling, as in ASPP and squeeze-and-excitation blocks, n is only the batch size. Elsewhere
  the factor is near 1, which `small-drift` notes.

Where the project trains, the fix uses subclasses of the same names.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.masks import applications, folding_class
from codemods.domain.keras.model_calls import FITTING, calls_named
from codemods.domain.keras.standalone import is_standalone
from codemods.domain.keras.wiring import (
    GLOBAL_POOLS,
    has_live_backbone,
    is_one_pixel,
    layers_in,
    parts_of,
)
from codemods.edits import code, replace
from codemods.infer.callees import functions, project_class
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import constant
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.references import calls_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, module_of, walk

rule = Rule("batch-statistics", __doc__)

REDUCTION = re.compile(r"(reduce_)?(mean|sum|max|min|std)")
NORMALIZATION = "keras.layers.BatchNormalization"


@rule.on_call("keras.layers.TimeDistributed")
def over_time(call: Call) -> Iterator[Finding]:
    wrapped, callee = call.argument("layer"), call.node.func
    if wrapped and qualified(callee) and era_of(callee).is_legacy and is_trained(call):
        fix = Fix(replace(callee, code(f"$support.{folding_class(call)}")))
        made = list(filter(None, map(as_call, parts_of(wrapped))))
        penalties = filter(None, (layer.arguments.get("activity_regularizer") for layer in made))
        if any(constant(penalty) is not None for penalty in penalties) or any(map(adds_loss, made)):
            cause = "TimeDistributed now drops its layer's penalty, or adds it for each step"
            # What Keras 2 made of a deeper penalty depended on whether the batch size was fixed.
            is_own = any(one.argument("activity_regularizer") for one in made[:1])
            message = f"{cause}; fold the steps into the batch"
            yield Finding(call, message, fix if is_own else None, silent=True, training_only=True)
        elif layers_in(wrapped, NORMALIZATION) or has_live_backbone(wrapped):
            cause = "BatchNormalization inside TimeDistributed now sees one step at a time"
            message = f"{cause}; reshape to (batch * steps, ...)"
            yield Finding(call, message, fix, silent=True, training_only=True)


def adds_loss(layer: Call) -> bool:
    cls = project_class(layer)
    return cls is not None and any(a.attr == "add_loss" for a in walk(cls, ast.Attribute))


@rule.on_call("keras.layers.TimeDistributed")
def over_the_batch(call: Call) -> Iterator[Finding]:
    wrapped, callee = call.argument("layer"), call.node.func
    lambdas = calls_making(wrapped, "keras.layers.Lambda") if wrapped and qualified(callee) else []
    bodies = [f.function for made in lambdas for g in made.placed[:1] for f in functions(g)]
    reductions = (c for c in walk(bodies, ast.Call) if REDUCTION.fullmatch(last_name(c.func) or ""))
    if any(len(c.args + c.keywords) == 1 for c in reductions) and era_of(callee).is_legacy:
        fix = Fix(replace(callee, code(f"$support.{folding_class(call)}")))
        cause = "a reduction over all axes inside TimeDistributed now sees one step at a time"
        yield Finding(call, f"{cause}; fold the steps into the batch", fix, silent=True)


@rule.on_call(NORMALIZATION)
def after_pooling(call: Call) -> Iterator[Finding]:
    callee = call.node.func
    if not qualified(callee) or not era_of(callee).is_legacy or is_standalone(callee):
        return
    home = module_of(callee)
    # Other rules no longer see the call once it is to the subclass, so they go first.
    if call.argument("fused") or not calls_to(home.project, *GLOBAL_POOLS, near=home):
        return
    inputs = (given for one in applications(call) for given in one.written[:1])
    if any(map(is_one_pixel, inputs)) and is_trained(call):
        fix = Fix(replace(callee, code("$support.BatchNormalization")))
        cause = "the moving variance is no longer corrected for having one value to an image"
        message = f"{cause}; use a subclass that still does so"
        yield Finding(call, message, fix, silent=True, training_only=True)


def is_trained(near: Call) -> bool:
    home = module_of(near.node)
    return any(calls_named(home, method) for method in (*FITTING, "apply_gradients"))
