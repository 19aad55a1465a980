"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import functools

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def traced_mask(compute_mask):
    """Lets `compute_mask` use TensorFlow's ops, which refuse the tensors that wire a model."""

    @functools.wraps(compute_mask)
    def traced(layer, *args, **kwargs):
        given = keras.tree.flatten([args, kwargs])
        if not any(isinstance(tensor, keras.KerasTensor) for tensor in given):
            return compute_mask(layer, *args, **kwargs)
        operation = keras.Operation()
        operation.call = functools.partial(compute_mask, layer)
        return operation.compute_output_spec(*args, **kwargs)

    return traced
