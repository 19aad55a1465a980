"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def plain_variables(nested):
    """The items as a list, with the `tf.Variable` that it wraps in place of each Keras variable."""

    def plain(item):
        if isinstance(item, (list, tuple)):
            return tuple(map(plain, item))
        return item.value if isinstance(item, keras.Variable) else item

    return list(map(plain, nested))
