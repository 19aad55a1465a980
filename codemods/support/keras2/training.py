"""What Keras 2 did round `compile`, `evaluate` and a custom training step."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf


def metrics_per_output(metrics: Any, count: int) -> list[list[Any]]:
    """A list of metrics for each output. Outputs cannot share a `Metric`, which has state."""

    def copy(metric: Any) -> Any:
        has_state = isinstance(metric, keras.metrics.Metric)
        return metric.from_config(metric.get_config()) if has_state else metric

    return [[copy(metric) for metric in metrics] for _ in range(count)]


def without_loss(model: Any) -> Any:
    """The model, rid of its compiled loss. `compile` only ever replaces that with another."""
    model.loss = model._compile_loss = None
    return model


def metrics_names(model: Any) -> list[str]:
    """The losses, then the compiled metrics output by output, then the model's own metrics."""
    if not isinstance(model, keras.Model):
        return list(model.metrics_names)
    names = [metric.name for metric in model.metrics if metric.name != "compile_metrics"]
    compiled = [m for m in model.metrics if m.name == "compile_metrics" and m.built]
    losses = [name for name in names if name == "loss" or name.endswith("_loss")]
    outputs = model.output if isinstance(model, keras.Function) else model.loss
    if isinstance(outputs, dict):
        losses[1:] = sorted(losses[1:])  # Keras 2 took such outputs in the order of their keys.
    metrics = [name for group in compiled for name in group.result()]
    return list(dict.fromkeys(losses + metrics + names))


def results_in_order(model: Any, results: dict[str, Any]) -> Any:
    """The dict from `evaluate` or `train_on_batch` as a list, in the order of `metrics_names`."""
    names = dict.fromkeys(metrics_names(model) + sorted(results))
    values = [results[name] for name in names if name in results]
    return values[0] if len(values) == 1 else values


def predict_classes(model: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
    """The likeliest class, or 0 and 1 where the model gives a single probability."""
    scores = model.predict(x, batch_size=batch_size, verbose=verbose)
    return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")


def compiled_loss(
    model: Any,
    y_true: Any,
    y_pred: Any,
    sample_weight: Any = None,
    regularization_losses: Any = None,
) -> Any:
    """The loss given to `compile` plus only the penalties passed. It is also logged as `loss`."""
    losses = [tf.reduce_sum(penalty) for penalty in regularization_losses or []]
    if model.loss is not None:
        losses.append(model._compile_loss(y_true, y_pred, sample_weight))
    total = sum(losses)
    model._loss_tracker.update_state(total, sample_weight=tf.shape(tf.nest.flatten(y_pred)[0])[0])
    return total


def compute_loss(
    model: Any, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None
) -> Any:
    """The model's `compute_loss`, which is also logged as `loss`."""
    total = model.compute_loss(x, y, y_pred, sample_weight)
    model._loss_tracker.update_state(total, sample_weight=tf.shape(tf.nest.flatten(y_pred)[0])[0])
    return total


def logged_as_mean(losses: Any) -> Any:
    """A loss whose value is the mean, and whose gradient is that of the sum."""
    total = keras.ops.sum(losses)
    return keras.ops.stop_gradient(keras.ops.mean(losses)) + (
        total - keras.ops.stop_gradient(total)
    )


def weights_by_class(labels: Any, class_weight: Any, sample_weight: Any = None) -> Any:
    """The weight of each label's class, times the sample's own. Labels are indices or one-hot."""
    if not class_weight:
        return sample_weight
    classes = np.asarray(labels)
    if classes.ndim > 1:
        classes = classes.argmax(-1) if classes.shape[-1] > 1 else classes[..., 0]
    weights = np.vectorize(class_weight.__getitem__, "f")(np.round(classes).astype(int))
    return weights if sample_weight is None else (weights.T * np.asarray(sample_weight).T).T
