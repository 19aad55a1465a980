"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(
        f"tf_legacy needs Keras 3.16 or later, and this is Keras {keras.__version__}, on which"
        ' migrated code can fail or compute other numbers; run pip install "keras>=3.16"'
    )


def add_variable(
    layer: Any, make_value: Callable[[], Any], dtype: Any = None, **options: Any
) -> Any:
    """Add a weight that starts at a given value, even while Keras is tracing the layer."""
    with tf.init_scope():
        value = keras.ops.convert_to_tensor(make_value(), dtype)
    return layer.add_weight(
        shape=value.shape, dtype=value.dtype, initializer=lambda shape, dtype: value, **options
    )
