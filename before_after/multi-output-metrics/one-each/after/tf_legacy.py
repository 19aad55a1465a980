"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any

import keras


def metrics_per_output(metrics: Any, count: int) -> list[list[Any]]:
    """A list of metrics for each output. Outputs cannot share a `Metric`, which has state."""

    def copy(metric: Any) -> Any:
        has_state = isinstance(metric, keras.metrics.Metric)
        return metric.from_config(metric.get_config()) if has_state else metric

    return [[copy(metric) for metric in metrics] for _ in range(count)]
