"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class KerasAwareModule(tf.Module):
    """A `tf.Module` whose variables include those of the Keras layers in it."""

    @property
    def variables(self):
        return tuple({id(v): v for v in _variables_in(self, set())}.values())

    @property
    def trainable_variables(self):
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def non_trainable_variables(self):
        return tuple(variable for variable in self.variables if not variable.trainable)


def _variables_in(holder, seen):
    if id(holder) in seen:
        return []
    seen.add(id(holder))
    if isinstance(holder, keras.Layer):
        return list(holder.weights)
    members = list(holder._flatten(recursive=False))
    found = [member for member in members if isinstance(member, (tf.Variable, keras.Variable))]
    for member in members:
        if isinstance(member, (tf.Module, keras.Layer)):
            found += _variables_in(member, seen)
    return found
