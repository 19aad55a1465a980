"""A callback no longer guesses from a metric's name whether to minimise or maximise it.

`EarlyStopping`, `ModelCheckpoint` and `ReduceLROnPlateau` now ask the metric, and raise unless
it is built in and the model has one output. The fix writes out what Keras 2 guessed. That was
`"min"` for most names without `acc`, even for precision or an F1 score, so read the result.

A name that is never logged, such as `val_acc` beside `metrics=["accuracy"]`, now raises too. With
a mode it only draws a warning, as it did. A subclass that compares with `monitor_op` is reported.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.keras.model_calls import calls_named
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.saving import checkpoint_stand_ins
from codemods.edits import Quoted, add_argument, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants
from codemods.infer.openness import why_open_keys
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import dotted, module_of, walk

rule = Rule("monitor-mode", __doc__)

STOPPING, CHECKPOINT = "keras.callbacks.EarlyStopping", "keras.callbacks.ModelCheckpoint"
PLATEAU = "keras.callbacks.ReduceLROnPlateau"
STILL_GUESSED = re.compile(
    r"acc|((sparse_)?(top_k_)?categorical_|binary_)?accuracy|loss|m(a|s|ap|sl)e"
    r"|(root_)?mean_(absolute|squared)_(percentage_|logarithmic_)?error"
    r"|(binary|(sparse_)?categorical)_crossentropy"
)


@rule.on_call(STOPPING, CHECKPOINT, PLATEAU)
def guessed_mode(call: Call) -> Iterator[Finding]:
    monitor, mode = call.argument("monitor"), call.argument("mode")
    if monitor is None or not ("auto" in constants(mode) if mode else lacks_mode(call)):
        return
    era = era_of(call.node)
    names = [name for name in constants(monitor) if isinstance(name, str)]
    lost = [n for n in names if is_custom(n, call) or (era.is_legacy and not is_known(n))]
    lost += [name for name in names if is_never_logged(name, call)]
    if not lost or era.is_current:
        return
    guesses = {guess(name, call) for name in names}
    fix, step = None, 'pass mode="min" or mode="max"'
    is_auto = mode is None or constant(mode) == "auto"
    if is_auto and len(guesses) == 1 and infer(monitor).must(lambda one: constant(one) in names):
        (old,) = guesses
        is_open = lost[0].endswith("auc") and call.calls(STOPPING) and not era.since("2.7")
        doubt = "the code is for TensorFlow 2.7 or later" if is_open and old == "max" else None
        edit = replace(mode, Quoted(old)) if mode else add_argument(call, "mode", Quoted(old))
        fix, step = Fix(edit, assumes=doubt), f'pass mode="{old}", as Keras 2 guessed'
    yield Finding(monitor, f"the direction of {lost[0]} is no longer guessed; {step}", fix)


def lacks_mode(call: Call) -> bool:
    """Whether `*args` and `**kwargs` are seen not to give one."""
    unpacked = call.unpacked() or call
    return not unpacked.argument("mode") and not any(map(why_open_keys, call.hiding))


@rule.on_module
def in_support_code(module: Module) -> Iterator[Finding]:
    for call in checkpoint_stand_ins(module):
        yield from guessed_mode(call)


@rule.on_subclass(STOPPING, CHECKPOINT, PLATEAU)
def compared_early(cls: ast.ClassDef) -> Iterator[Finding]:
    uses = [a for a in walk(cls, ast.Attribute) if dotted(a) == "self.monitor_op"]
    if uses and era_of(cls).is_legacy and all(isinstance(a.ctx, ast.Load) for a in uses):
        cause = "monitor_op and best are now None until the base class has ended an epoch"
        step = "set both in __init__, and mind that min_delta no longer has the mode's sign"
        yield Finding(uses[0], f"{cause}; {step}")


def is_known(name: str) -> bool:
    return bool(STILL_GUESSED.fullmatch(name.removeprefix("val_")))


def is_never_logged(name: str, call: Call) -> bool:
    """From Keras 2.3 on, "val_acc" beside `metrics=["accuracy"]` only drew a warning."""
    name, era = name.removeprefix("val_"), era_of(call.node)
    if name == "loss" or not era.is_legacy or not (era.since("2.0") or (era.keras or ()) >= (2, 3)):
        return False
    compiles = calls_named(module_of(call.node), "compile")
    given = [c.argument(option) for c in compiles for option in ("metrics", "weighted_metrics")]
    names = [constant(metric) for metrics in given if metrics for metric in leaves(metrics)]
    return bool(names) and name not in names and all(isinstance(one, str) for one in names)


def is_custom(name: str, call: Call) -> bool:
    """Whether the name is that of one output's loss, or of a compiled metric of the project's."""
    name = name.removeprefix("val_")
    compiles = calls_named(module_of(call.node), "compile")
    metrics = [m for c in compiles if (given := c.argument("metrics")) for m in leaves(given)]
    return name.endswith("_loss") or any(is_own(metric, name) for metric in metrics)


def is_own(metric: Value, name: str) -> bool:
    if cls := project_class(metric):
        named = {node.value for node in walk([metric.node, cls], ast.Constant)}
        is_it = name in named or name.replace("_", "") == cls.name.lower()
        return is_it and not any(a.attr == "_direction" for a in walk(cls, ast.Attribute))
    return isinstance(metric.node, ast.FunctionDef) and metric.node.name == name


def guess(name: str, call: Call) -> str:
    if call.calls(STOPPING) and not era_of(call.node).before("2.7"):
        return "max" if name.endswith(("acc", "accuracy", "auc")) else "min"
    is_f_measure = call.calls(CHECKPOINT) and name.startswith("fmeasure")
    return "max" if "acc" in name or is_f_measure else "min"
