"""An optimizer of `tf.train` no longer works with a Keras model.

For `compile`, the fix makes the Keras optimizer that takes the same steps, with `tf.train`'s
defaults written out. In a training loop the optimizer stays, and gets the `tf.Variable` that each
of Keras's variables wraps.
"""

from collections.abc import Iterator

from codemods.api.aliases import canonical
from codemods.api.moves import rows
from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.optimizers import draws_on_weights
from codemods.edits import Text, code, keyword, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.models.instances import is_instance
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.uses import final_uses
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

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
    if given is None:
        return
    for made in filter(None, map(as_call, infer(given))):
        if is_instance(made, "tensorflow.train.Optimizer"):
            fix = as_twin(made) if final_uses(made.node) == [given.node] else None
            message = "compile no longer takes an optimizer of tf.train"
            step = "use one of keras.optimizers, and mind that its defaults differ"
            yield Finding(made, f"{message}; {step}", fix)


@rule.on_method(".apply_gradients", ".minimize", ".compute_gradients")
def given_weights(call: Call) -> Iterator[Finding]:
    programs = programs_of(module_of(call.node))
    if any(p.is_graph for p in programs) or not any(p.keras_layer for p in programs):
        return
    if call.receiver is None or not is_instance(call.receiver, "tensorflow.train.Optimizer"):
        return
    given = call.argument("grads_and_vars", "var_list")
    if given and draws_on_weights(given):
        new = code("$support.plain_variables({given})", given=given)
        message = "an optimizer of tf.train rejects Keras 3's variables; pass the value of each"
        yield Finding(given, message, Fix(replace(given, new)))


def as_twin(made: Call) -> Fix | None:
    row = rows("tf_train_optimizers").get(canonical(made.name or "").rpartition(".")[2])
    rate = made.argument("learning_rate")
    # A rate that is worked out by ops would follow the global step, which Keras does not count.
    if row is None or made.unpacks or (rate and may_be(rate, Kind.TENSOR | Kind.VARIABLE)):
        return None
    given: dict[str, Text] = {RENAMED.get(name, name): a for name, a in made.arguments.items()}
    given |= {name: value for name, value in row.get("defaults", {}).items() if name not in given}
    arguments = [keyword(name, value) for name, value in given.items() if name]
    is_plain = rate is None or must_be(rate, Kind.NUMBER | Kind.FUNCTION)
    new = code(f"${row['twin']}({{all}})", all=arguments)
    return Fix(replace(made, new), assumes=None if is_plain else "the learning rate is a number")
