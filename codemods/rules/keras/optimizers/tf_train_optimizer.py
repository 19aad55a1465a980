"""An optimizer of `tf.train` no longer works with a Keras model.

For `compile`, the fix makes the Keras optimizer that takes the same steps, with `tf.train`'s
defaults written out. In a training loop the optimizer stays, and gets the `tf.Variable` that each
of Keras's variables wraps.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import canonical
from codemods.api.moves import rows
from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.keras.model_calls import on_model
from codemods.edits import Text, code, keyword, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import is_instance
from codemods.infer.models.kinds import (
    is_weight_list,
)
from codemods.infer.solver import search
from codemods.infer.uses import final_uses
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of, walk

rule = Rule("tf-train-optimizer", __doc__)

RENAMED = {
    "beta1": "beta_1",
    "beta2": "beta_2",
    "use_nesterov": "nesterov",
    "use_locking": "",
    "name": "",
}


@rule.on_method(".compile")
def given_to_compile(written: Call) -> Iterator[Finding]:
    call = on_model(written)
    given = call.argument("optimizer") if call else None
    for made in filter(None, map(as_call, infer(given))) if given else []:
        if is_instance(made, "tensorflow.train.Optimizer"):
            new = twin(made) if given and final_uses(made.node) == [given.node] else None
            message = "compile no longer takes an optimizer of tf.train"
            step = "use one of keras.optimizers, and mind that its defaults differ"
            yield Finding(made, f"{message}; {step}", Fix(replace(made, new)) if new else None)


@rule.on_method(".apply_gradients", ".minimize", ".compute_gradients")
def given_weights(call: Call) -> Iterator[Finding]:
    programs = programs_of(module_of(call.node))
    if any(p.is_graph for p in programs) or not any(p.keras_layer for p in programs):
        return
    if call.receiver is None or not is_instance(call.receiver, "tensorflow.train.Optimizer"):
        return
    given = call.argument("grads_and_vars", "var_list")
    if given and any(map(is_weight_list, search(given, paired))):
        new = code("$support.plain_variables({given})", given=given)
        message = "an optimizer of tf.train rejects Keras 3's variables; pass the value of each"
        yield Finding(given, message, Fix(replace(given, new)))


def paired(items: Value) -> list[Value]:
    """The lists that pairs of gradients and variables are drawn from."""
    match items.node:
        case ast.Call(ast.Name("zip" | "list" | "tuple"), parts):
            return [*map(items.at, parts)]
        case ast.ListComp(generators=loops) | ast.GeneratorExp(generators=loops):
            is_plain = any(read.attr == "value" for read in walk(items.node, ast.Attribute))
            return [] if is_plain else [items.at(loop.iter) for loop in loops]
        case ast.BinOp(left, ast.Add(), right):
            return [items.at(left), items.at(right)]
    return []


def twin(made: Call) -> Text | None:
    row = rows("tf_train_optimizers").get(canonical(made.name or "").rpartition(".")[2])
    rate = made.argument("learning_rate")
    # A rate that is worked out by ops would follow the global step, which Keras does not count.
    is_number = not rate or not any(as_call(found) for found in infer(rate))
    if row is None or made.unpacks or not is_number:
        return None
    given: dict[str, Text] = {RENAMED.get(name, name): a for name, a in made.arguments.items()}
    given |= {name: value for name, value in row.get("defaults", {}).items() if name not in given}
    arguments = [keyword(name, value) for name, value in given.items() if name]
    return code(f"${row['twin']}({{all}})", all=arguments)
