"""The history and a callback's logs have other keys.

`lr` is now `learning_rate`. Keras 2.2 and TensorFlow 1 logged `"accuracy"` as `acc`, and `"mae"` as
`mean_absolute_error`. All of Keras 2 logged `"AUC"` as `auc`, and a function `F1` as `F1`,
which is now put in lower case. The keys came in the order of
`compile`, with the loss first, and are now sorted. Outputs in a dict were logged under the names
of their layers, and are now under their keys.

Today a metric is logged as it is spelt. Spelling it the old way in `compile`
mends every reader at once: plots, `monitor=`, checkpoint names and CSV columns.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.aliases import is_class
from codemods.api.moves import rows
from codemods.domain.keras.logs import Key, is_logs, is_written_for, keys_in, keys_near
from codemods.domain.keras.model_calls import calls_named, on_model
from codemods.domain.keras.outputs import items, layer_name, leaves
from codemods.domain.keras.settings import serves_only, words_in
from codemods.edits import Quoted, code, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent

rule = Rule("history-key", __doc__)

LOST = {
    "size": "work the batch size out from the data",
    "batch": "use the hook's batch argument",
}
ONE_PURPOSE = "nothing else depends on how this string is spelt"
UNNAMED_OUTPUT = re.compile(r"(val_)?output_\d+_\w+")


@rule.on_module
def lost_keys(module: Module) -> Iterator[Finding]:
    era = era_of(module)
    for key in filter(is_suspect, keys_in(module)):
        name, node, access, *_ = key
        is_old = era.is_legacy or (access == "read" and not era.is_current)
        if not is_old or is_written_for(key, module):
            continue
        silent = access == "probe"
        if name == "lr" and not (silent and keys_near(module, "learning_rate")):
            message = 'the key "lr" is gone; use "learning_rate"'
            yield Finding(node, message, rate_renamed(key, module), silent=silent)
        elif name in LOST:
            yield Finding(node, f'the key "{name}" is gone; {LOST[name]}', silent=silent)
        elif name != "lr" and not is_a_layer_name(name, module):
            cause = "the outputs of a subclassed model are no longer called output_1 and so on"
            yield Finding(node, f"{cause}; return a dict from call to name them", silent=silent)


def rate_renamed(key: Key, module: Module) -> Fix | None:
    if not isinstance(key.node, ast.Constant) or isinstance(parent(key.node), ast.JoinedStr):
        return None
    renamed = re.sub(r"^lr$|(?<=\{)lr\b", "learning_rate", str(key.node.value))
    places = [other.place for other in keys_near(module, "lr")]
    is_sure = key.node.value != "lr" or serves_only(key.node, *places)
    return Fix(replace(key.node, Quoted(renamed)), assumes=None if is_sure else ONE_PURPOSE)


@rule.on_attribute("keys", "values")
def by_position(node: ast.Attribute) -> Iterator[Finding]:
    listed = call_of(node)
    if listed and is_taken_apart(listed) and is_logs(Value(node.value)) and era_of(node).is_legacy:
        cause = "the history's keys are now sorted, so the loss may not be first"
        yield Finding(node, f"{cause}; look each up by name", silent=True)


def is_taken_apart(entries: ast.Call) -> bool:
    """Whether the entries are unpacked, or picked from a list by number."""
    match above := parent(entries):
        case ast.Assign([ast.Tuple(targets) | ast.List(targets)]):
            return len(targets) > 1
        case ast.Call(ast.Name("list" | "tuple")):
            picks = (parent(use) for use in uses(above))
            indices = (pick.slice for pick in picks if isinstance(pick, ast.Subscript))
            return is_taken_apart(above) or any(
                type(n) is int for i in indices for n in constants(i)
            )
    return False


def is_suspect(key: Key) -> bool:
    return key.name == "lr" or key.name in LOST or bool(UNNAMED_OUTPUT.fullmatch(key.name))


def is_a_layer_name(key: str, near: Module) -> bool:
    return is_in_code(re.findall(r"output_\d+", key)[0], near)


@rule.on_method(".compile")
def renamed_metric(written: Call) -> Iterator[Finding]:
    call, module = on_model(written), module_of(written.node)
    metrics = call.argument("metrics") if call else None
    given = leaves(metrics) if metrics else []
    for node in (metric.node for metric in given if isinstance(metric.node, ast.Constant)):
        name = str(node.value)
        is_class_name = name[:1].isupper() and is_class(f"keras.metrics.{name}")
        old = snake_case(name) if is_class_name else rows("logged_names").get(name, "")
        reads = keys_near(module, old) if old else []
        if not reads or keys_near(module, name) or any(key.access == "write" for key in reads):
            continue
        era = era_of(node)
        must_exist = any(key.access == "read" for key in reads)
        # From Keras 2.3 on, a monitor with the old name was a bug that only drew a warning.
        may_have_worked = era.is_legacy and not era.since("2.0") and (era.keras or (2, 2)) < (2, 3)
        may_have_worked |= is_class_name and era.is_legacy
        if not (must_exist or may_have_worked) or era.is_current or is_defined(old, given):
            continue
        is_sure = must_exist or era.is_tf1 or is_class_name
        doubt = None if is_sure else "the code is for Keras 2.2 or TensorFlow 1"
        lists = filter(None, (c.argument("metrics") for c in calls_named(module, "compile")))
        if not serves_only(node, written.node, *(listed.node for listed in lists)):
            doubt = doubt or ONE_PURPOSE
        message = f'"{name}" is no longer logged as {old}, which the code reads; write "{old}"'
        fix = Fix(replace(node, Quoted(old)), assumes=doubt)
        yield Finding(node, message, fix, silent=not must_exist)


@rule.on_method(".compile")
def renamed_function(written: Call) -> Iterator[Finding]:
    call, module = on_model(written), module_of(written.node)
    metrics = call.argument("metrics") if call and era_of(module).is_legacy else None
    for listed in infer(metrics) if metrics else ():
        for item in items(listed):
            for function in infer(item):
                is_lambda = isinstance(function.node, ast.Lambda)
                old = "<lambda>" if is_lambda else getattr(function.node, "name", "")
                new = snake_case(old).strip("<>")
                if (
                    isinstance(function.node, ast.ClassDef)
                    or new == old
                    or not keys_near(module, old)
                ):
                    continue
                form = "$keras.metrics.MeanMetricWrapper({function}, name={name})"
                fix = Fix(replace(item, code(form, function=item, name=Quoted(old))))
                message = f"{old} is now logged as {new}, but the code reads {old}; name it so"
                yield Finding(item, message, fix if infer(item).only else None, silent=True)


@rule.on_call("keras.Model")
def keyed_outputs(call: Call) -> Iterator[Finding]:
    outputs, module = call.arguments.get("outputs"), module_of(call.node)
    for table in infer(outputs) if outputs and era_of(module).is_legacy else ():
        pairs = (
            zip(table.node.keys, table.node.values, strict=True)
            if isinstance(table.node, ast.Dict)
            else []
        )
        for key, tensor in pairs:
            old, new = layer_name(table.at(tensor)), constant(key)
            read = (k for kind in ("loss", "accuracy") for k in keys_near(module, f"{old}_{kind}"))
            if old and isinstance(new, str) and old != new and (first := next(read, None)):
                cause = f"the output of {old} is now logged under its key in the dict, {new}"
                yield Finding(first.node, f"{cause}; read that", silent=first.access == "probe")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def is_defined(key: str, metrics: list[Value]) -> bool:
    """Whether another of the metrics may be logged under this key."""
    nodes = (metric.node for metric in metrics)
    names = ({n.name} if isinstance(n, ast.FunctionDef) else words_in(n) for n in nodes)
    return any(name.endswith(key) for found in names for name in found)
