"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any

import tensorflow as tf


def sibling_optimizer(optimizer: Any) -> Any:
    """An optimizer for another model, which shares this one's step count and learning rate."""
    sibling = optimizer.from_config(optimizer.get_config())
    for name in ("_iterations", "_learning_rate"):
        own, shared = getattr(sibling, name), getattr(optimizer, name)
        sibling._variables[:] = [shared if v is own else v for v in sibling._variables]
        vars(sibling)[name] = shared  # Plain assignment would track it a second time.
    return sibling


def apply_to_any(optimizer: Any, pairs: Any) -> None:
    """`apply_gradients`, also for variables that are new to the optimizer. Siblings serve those."""
    pairs, steps = list(pairs), 0
    family = vars(optimizer).setdefault("siblings", [])

    def served_by(member: Any) -> list[Any]:
        known = member._trainable_variables_indices if member.built else ()
        return [pair for pair in pairs if member._var_key(pair[1]) in known]

    served = {id(variable) for member in [optimizer, *family] for _, variable in served_by(member)}
    if new := [variable for _, variable in pairs if id(variable) not in served]:
        with tf.init_scope():
            family += [sibling_optimizer(optimizer)] if optimizer.built else []
            [optimizer, *family][-1].build(new)
    for member in [optimizer, *family]:
        if own := [pair for pair in served_by(member) if pair[0] is not None]:
            optimizer._iterations.assign_sub(steps)  # Together they take one step.
            member.apply_gradients(own)
            steps = 1
