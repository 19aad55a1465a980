"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import tensorflow as tf


def compiled_loss(model, y_true, y_pred, sample_weight=None, regularization_losses=None):
    """The loss given to `compile` plus only the penalties passed. It is also logged as `loss`."""
    losses = [tf.reduce_sum(penalty) for penalty in regularization_losses or []]
    if model.loss is not None:
        losses.append(model._compile_loss(y_true, y_pred, sample_weight))
    total = sum(losses)
    model._loss_tracker.update_state(total, sample_weight=tf.shape(tf.nest.flatten(y_pred)[0])[0])
    return total
