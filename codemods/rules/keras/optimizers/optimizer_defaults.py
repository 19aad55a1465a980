"""Some optimizers have another default learning rate.

Up to Keras 2.3 it was 1.0 for Adadelta, 0.01 for Adagrad and 0.002 for Adamax and Nadam, and
Adagrad's sums started at 0. Lion's was 0.0001 in Keras 2. All are 0.001 today.
"""

from collections.abc import Iterator

from codemods.domain.keras.optimizers import BUILT_IN, Optimizer
from codemods.edits import add_argument
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule

rule = Rule("optimizer-defaults", __doc__, training_only=True)


@rule.on_call(*BUILT_IN)
def changed_default(call: Call) -> Iterator[Finding]:
    optimizer = Optimizer.made_by(call)
    if old := optimizer.changed_defaults:
        edits = [add_argument(call, name, value) for name, value in old.items()]
        doubt = None if optimizer.kind == "Lion" else optimizer.doubt
        written = ", ".join(f"{name}={value}" for name, value in old.items())
        message = f"the defaults of {optimizer.kind} have changed; pass {written}"
        yield Finding(
            call, message, None if call.unpacks else Fix(*edits, assumes=doubt), silent=True
        )
