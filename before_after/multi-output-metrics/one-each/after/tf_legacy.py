"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def metrics_per_output(metrics, count):
    """A list of metrics for each output. Outputs cannot share a `Metric`, which has state."""

    def copy(metric):
        has_state = isinstance(metric, keras.metrics.Metric)
        return metric.from_config(metric.get_config()) if has_state else metric

    return [[copy(metric) for metric in metrics] for _ in range(count)]
