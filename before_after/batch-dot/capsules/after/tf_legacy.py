"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def batch_dot(x, y, axes=None):
    """`K.batch_dot` up to Keras 2.2.4: a matrix product, with all but two axes for the batch."""
    x_rank, y_rank = len(x.shape), len(y.shape)
    rank = max(x_rank, y_rank)
    if axes is None:
        axes = x_rank - 1, y_rank - 2
    x_axis, y_axis = (axes, axes) if isinstance(axes, int) else axes
    if rank == 2:
        x = x if x_axis == y_axis else keras.ops.transpose(x)
        return keras.ops.expand_dims(keras.ops.sum(x * y, y_axis), 1)
    # The shorter tensor gets axes of size one at its end, which the product then loses.
    x, y = (t[(..., *[None] * (rank - len(t.shape)))] for t in (x, y))
    product = keras.ops.matmul(
        x if x_axis == rank - 1 else keras.ops.swapaxes(x, -1, -2),
        keras.ops.swapaxes(y, -1, -2) if y_axis == rank - 1 else y,
    )
    for _ in range(abs(x_rank - y_rank)):
        product = keras.ops.squeeze(product, x_rank + y_rank - 3 if x_rank > y_rank else x_rank - 1)
    return product
