"""Takes the chance out of the optimizers of standalone Keras 2.2.

Their updates race with the gradients and with the step counter, so the same weights and batch give
other results from run to run. Here every new value is computed before any is written.
"""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from .patching import wrap


def order_updates(keras: Any) -> None:
    for optimizer in keras.optimizers.Optimizer.__subclasses__():
        wrap(optimizer, "get_updates", _ordered)


def _ordered(original: Any, *args: Any, **kwargs: Any) -> Any:
    updates = original(*args, **kwargs)
    operations = [update.op for update in updates if isinstance(update, tf.Tensor)]
    writes = [op for op in operations if op.type in ("Assign", "AssignAdd")]
    if not any(write.control_inputs for write in writes):  # Later versions order them themselves.
        computed = tf.group(*(write.inputs[1] for write in writes))
        for write in writes:
            write._add_control_input(computed)
    return updates
