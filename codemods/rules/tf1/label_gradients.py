"""`tf.nn.softmax_cross_entropy_with_logits` kept gradients from its labels, and no longer does.

That changes training wherever a model computes the labels, as in distillation.
"""

from collections.abc import Iterator

from codemods.domain.graphs.compat_v1 import is_tf1_call
from codemods.edits import code, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.values import Value
from codemods.rule import Finding, Fix, Rule

rule = Rule("label-gradients", __doc__, training_only=True)

FIXED = (
    *("tensorflow.stop_gradient", "tensorflow.one_hot", "tensorflow.constant"),
    "tensorflow.placeholder",
)


@rule.on_call("tensorflow.nn.softmax_cross_entropy_with_logits")
def labels(call: Call) -> Iterator[Finding]:
    given = call.argument("labels") if is_tf1_call(call) and not call.node.args else None
    if given is None or infer(given).must(has_no_gradient):
        return
    fix = Fix(replace(given, code("$tensorflow.stop_gradient({labels})", labels=given)))
    message = "gradients now flow into the labels too; wrap them in tf.stop_gradient"
    yield Finding(given, message, fix, silent=True)


def has_no_gradient(labels: Value) -> bool:
    call = as_call(labels)
    return bool(call and call.calls(*FIXED)) or must_be(
        labels, Kind.ARRAY | Kind.NUMBER | Kind.NONE
    )
