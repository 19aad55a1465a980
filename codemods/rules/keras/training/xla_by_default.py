"""Where there is a GPU, Keras now compiles a model's steps with XLA, which lacks some ops.

A CTC loss, `tf.py_function`, `tf.print`, bicubic resizing and others then raise, although the same
program runs on a CPU. The fix turns XLA off, as it was.
"""

from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.domain.graphs.tracing import entry_at, places_that_run, takers_of
from codemods.domain.keras.model_calls import calls_named, on_model
from codemods.domain.keras.symbolic_flow import calls_given_tensors
from codemods.edits import add_argument, code, comment, insert_before
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants, may_be_true
from codemods.infer.models.instances import LOSS, MODEL, is_within_reach
from codemods.infer.placement import is_pure, runs_once_per_statement
from codemods.project.classes import class_of_method, derives_from
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import Function, function_of, last_name, module_of

rule = Rule("xla-by-default", __doc__)

RESIZING_LAYERS = ("keras.layers.UpSampling2D", "keras.layers.Resizing")
OTHER_METHODS = ("bicubic", "area", "gaussian", "lanczos3", "lanczos5", "mitchellcubic")


@rule.on_call(*rows("no_xla")["functions"].split())
@rule.on_call(when=lambda name: name.startswith(("tensorflow.strings.", "tensorflow.ragged.")))
def uncompiled_op(call: Call) -> Iterator[Finding]:
    module = module_of(call.node)
    if is_within_reach(module, MODEL) and era_of(call.node).is_legacy and runs_in_a_model(call):
        yield from turned_off(call)


@rule.on_call("tensorflow.image.resize", *RESIZING_LAYERS)
def uncompiled_resizing(call: Call) -> Iterator[Finding]:
    method, smooth = call.argument("method", "interpolation"), call.argument("antialias")
    names = [*constants(method), last_name(method.node)] if method else []
    is_other = any(str(name).lower() in OTHER_METHODS for name in names)
    if is_other or (smooth and may_be_true(smooth)):
        is_layer = call.calls(*RESIZING_LAYERS) and era_of(call.node).is_legacy
        yield from turned_off(call) if is_layer else uncompiled_op(call)


def runs_in_a_model(call: Call) -> bool:
    reached = [function_of(call.node)]
    for function in filter(None, reached):
        if is_run_by_keras(function):
            return True
        outer = dict.fromkeys(map(function_of, places_that_run(function)))
        reached += [found for found in outer if found not in reached]
    return any(wired.node is call.node for wired in calls_given_tensors(module_of(call.node)))


def is_run_by_keras(function: Function) -> bool:
    entry, cls = entry_at(function), class_of_method(function)
    if (entry and entry.by == "Keras") or (cls and derives_from(cls, LOSS)):
        return True
    return any(taker.calls("keras.layers.Lambda") for taker in takers_of(function))


def turned_off(op: Call) -> Iterator[Finding]:
    module = module_of(op.node)
    cause = f"on a GPU, Keras now compiles with XLA, which lacks {last_name(op.node.func)}"
    why = f"XLA, which is the default on a GPU, lacks {last_name(op.node.func)}."
    if compiles := on_models(module, "compile"):
        if automatic := [call for call in compiles if not has_chosen(call)]:
            edits = [add_argument(call, "jit_compile", "False") for call in automatic]
            edits += [comment(call, why) for call in automatic]
            is_hidden = any(call.unpacks for call in automatic)
            doubt = "the unpacked keywords of compile hold no jit_compile" if is_hidden else None
            message = f"{cause}; compile with jit_compile=False"
            yield Finding(op.node.func, message, Fix(*edits, assumes=doubt))
    elif (runs := on_models(module, "predict")) and not is_in_code("jit_compile", module):
        models = [run.receiver for run in runs if run.receiver]
        edits = [insert_before(m, code("{model}.jit_compile = False", model=m)) for m in models]
        edits += [comment(model, why) for model in models]
        can_fix = all(is_pure(m) and runs_once_per_statement(m.node) for m in models)
        message = f"{cause}; set the model's jit_compile to False"
        yield Finding(op.node.func, message, Fix(*edits) if can_fix else None)


def on_models(module: Module, method: str) -> list[Call]:
    calls = calls_named(module, method)
    return [call for call in calls if call.calls(f"{MODEL}.{method}") or on_model(call)]


def has_chosen(compile_call: Call) -> bool:
    is_eager = constant(compile_call.argument("run_eagerly")) is True
    return is_eager or compile_call.argument("jit_compile") is not None
