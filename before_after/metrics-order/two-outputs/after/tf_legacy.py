"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def metrics_names(model):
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


def results_in_order(model, results):
    """The dict from `evaluate` or `train_on_batch` as a list, in the order of `metrics_names`."""
    names = dict.fromkeys(metrics_names(model) + sorted(results))
    values = [results[name] for name in names if name in results]
    return values[0] if len(values) == 1 else values
