"""`compile` no longer takes an optimizer of `tf.train`.

The fix makes the Keras optimizer that takes the same steps, with `tf.train`'s defaults written out.
"""

from collections.abc import Iterator

from codemods.analysis.calls import Call, as_call
from codemods.analysis.instances import is_instance
from codemods.analysis.model_calls import on_model
from codemods.analysis.uses import final_uses
from codemods.analysis.values import origins
from codemods.api.aliases import canonical
from codemods.api.moves import rows
from codemods.edits import Text, code, keyword, replace
from codemods.rule import Finding, Fix, Rule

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
    for made in filter(None, map(as_call, origins(given))) if given else []:
        if is_instance(made, "tensorflow.train.Optimizer"):
            new = twin(made) if given and final_uses(made.node) == [given.node] else None
            message = "compile no longer takes an optimizer of tf.train"
            step = "use one of keras.optimizers, and mind that its defaults differ"
            yield Finding(made, f"{message}; {step}", Fix(replace(made, new)) if new else None)


def twin(made: Call) -> Text | None:
    row = rows("tf_train_optimizers").get(canonical(made.name or "").rpartition(".")[2])
    rate = made.argument("learning_rate")
    # A rate that is worked out by ops would follow the global step, which Keras does not count.
    is_number = not rate or not any(as_call(found) for found in origins(rate))
    if row is None or made.unpacks or not is_number:
        return None
    given: dict[str, Text] = {RENAMED.get(name, name): a for name, a in made.arguments.items()}
    given |= {name: value for name, value in row.get("defaults", {}).items() if name not in given}
    arguments = [keyword(name, value) for name, value in given.items() if name]
    return code(f"${row['twin']}({{all}})", all=arguments)
