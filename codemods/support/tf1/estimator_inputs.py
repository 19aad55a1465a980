"""The input functions of `tf.estimator.inputs`. A batch runs on over the end of an epoch."""

# mypy: allow-untyped-defs, allow-untyped-calls

import tensorflow as tf
import tensorflow.compat.v1 as tf1


def numpy_input_fn(
    x, y=None, batch_size=128, num_epochs=1, shuffle=None, queue_capacity=1000, num_threads=1
):
    arrays = x if y is None else (x, y)
    sizes = set(map(len, tf.nest.flatten(arrays)))
    if len(sizes) != 1:
        raise ValueError(f"the arrays differ in length: {sorted(sizes)}")

    def batch_of(array, rows):
        # Through Python, since a constant would be written into each checkpoint's graph.
        batch = tf.numpy_function(array.__getitem__, [rows], tf.as_dtype(array.dtype))
        batch.set_shape([*rows.shape.as_list(), *array.shape[1:]])
        return batch

    def input_fn():
        order = tf.data.Dataset.range(*sizes)
        order = order.shuffle(*sizes) if shuffle else order
        batches = order.repeat(num_epochs).batch(batch_size, drop_remainder=num_epochs is None)
        rows = tf1.data.make_one_shot_iterator(batches).get_next()
        return tf.nest.map_structure(lambda array: batch_of(array, rows), arrays)

    return input_fn


def pandas_input_fn(
    x,
    y=None,
    batch_size=128,
    num_epochs=1,
    shuffle=None,
    queue_capacity=1000,
    num_threads=1,
    target_column="target",
):
    def arrays(data):
        if hasattr(data, "columns"):
            return {column: data[column].to_numpy() for column in data.columns}
        return None if data is None else data.to_numpy()

    return numpy_input_fn(arrays(x), arrays(y), batch_size, num_epochs, shuffle)
