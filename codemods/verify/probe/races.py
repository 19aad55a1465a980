"""Takes the chance out of the optimizers of standalone Keras 2.2.

Their updates race with the gradients and with the step counter, so the same weights and batch give
other results from run to run. So does the new state of a stateful layer, which the gradient may
read in place of the old. Here every new value is computed before any is written.
"""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from .patching import wrap


def order_updates(keras: Any) -> None:
    for optimizer in keras.optimizers.Optimizer.__subclasses__():
        wrap(optimizer, "get_updates", _ordered)
    wrap(getattr(keras.backend.tensorflow_backend, "Function", None), "__init__", _states_last)


def _states_last(original: Any, *args: Any, **kwargs: Any) -> None:
    """A layer gives its update as a pair, of the variable and its new value."""
    if kwargs.get("name") == "train_function":
        updates = kwargs["updates"]
        with tf.control_dependencies([u for u in updates if not isinstance(u, tuple)]):
            kwargs["updates"] = [
                (u[0], tf.identity(u[1])) if isinstance(u, tuple) else u for u in updates
            ]
    original(*args, **kwargs)


def _ordered(original: Any, *args: Any, **kwargs: Any) -> Any:
    updates = original(*args, **kwargs)
    operations = [update.op for update in updates if isinstance(update, tf.Tensor)]
    writes = [op for op in operations if op.type in ("Assign", "AssignAdd")]
    if not any(write.control_inputs for write in writes):  # Later versions order them themselves.
        computed = tf.group(*(write.inputs[1] for write in writes))
        for write in writes:
            write._add_control_input(computed)
    return updates
