"""`tf.train.Checkpoint` passes over the weights of Keras 3 layers, and says nothing.

It matches none of them in a checkpoint that Keras 2 wrote, wherever that lies. It also neither
saves nor restores the layers that a model holds in a list or dict. Either way a program that
resumed now starts from scratch. The fix uses a subclass that saves those layers too, and raises on
a checkpoint that it cannot restore. `docs/saved-models.md` shows how to carry old weights over.
"""

from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.era import era_of
from codemods.analysis.instances import LAYER, OPTIMIZER, classes_of, is_within_reach
from codemods.analysis.support_copies import is_support, support_name
from codemods.analysis.tree import module_of
from codemods.analysis.values import Value
from codemods.api.aliases import KERAS, is_class, is_tensorflow
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("silent-restore", __doc__)


@rule.on_call("tensorflow.train.Checkpoint")
def holds_keras_objects(call: Call) -> Iterator[Finding]:
    if support_name(call.node.func) or is_support(call.node):
        return
    if not is_within_reach(module_of(call.node), LAYER, OPTIMIZER):
        return
    if any(map(may_be_of_keras, call.written)) and era_of(call.node).is_legacy:
        cause = "this restores no Keras 2 checkpoint and no layer in a list, and raises nothing"
        fix = Fix(replace(call.node.func, code("$support.StrictCheckpoint")))
        step = "use a subclass that tracks such layers and checks what it reads"
        yield Finding(call, f"{cause}; {step}", fix, silent=True)


def may_be_of_keras(value: Value) -> bool:
    """Only TensorFlow's other classes, such as `tf.Variable`, are known to hold no layer."""
    return not all(
        isinstance(cls, str) and is_tensorflow(cls) and is_class(cls) and not KERAS.match(cls)
        for cls in classes_of(value)
    )
