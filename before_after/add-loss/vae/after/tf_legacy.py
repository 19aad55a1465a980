"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import warnings
from collections.abc import Callable
from typing import Any

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class AddedLoss(keras.layers.Layer):
    def call(self, loss):
        # Keras 2 logged the mean of a loss that had several values, yet trained on their sum.
        total = keras.ops.sum(loss)
        self.add_loss(
            keras.ops.stop_gradient(keras.ops.mean(loss)) + (total - keras.ops.stop_gradient(total))
        )
        return loss


@keras.saving.register_keras_serializable("tf_legacy")
class AddedPenalty(keras.layers.Layer):
    """A loss that a function works out from weights."""

    penalty: Callable[[], Any] | None = None

    def call(self, inputs):
        if self.penalty:
            self.add_loss(keras.ops.convert_to_tensor(self.penalty()))
        return keras.ops.zeros(())

    def get_config(self):
        warnings.warn("a loss given as a function is not saved; add it again", stacklevel=2)
        return super().get_config()


@keras.saving.register_keras_serializable("tf_legacy")
class AddedMetric(keras.layers.Layer):
    def __init__(self, metric_name, **kwargs):
        super().__init__(**kwargs)
        self.mean = keras.metrics.Mean(name=metric_name)

    def call(self, value):
        self.mean.update_state(value)
        return value

    def compute_output_shape(self, shape):
        return shape


@keras.saving.register_keras_serializable("tf_legacy")
class ExtendableModel(keras.Model):
    """A functional model with Keras 2's `add_loss` and `add_metric` for symbolic tensors.

    Its outputs keep their names, and the layers that only these need come after its own.
    """

    side_outputs: Any = ()
    side_layers: Any = ()

    def add_loss(self, losses):
        for loss in keras.tree.flatten(losses):
            if isinstance(loss, keras.KerasTensor):
                self._extend(AddedLoss()(loss))
            else:
                layer = AddedPenalty()
                layer.penalty = loss if callable(loss) else lambda fixed=loss: fixed
                self._extend(layer(self.inputs[0]))

    def add_metric(self, value, name, aggregation="mean"):
        self._extend(AddedMetric(name)(value))

    @property
    def layers(self):
        return [*super().layers, *self.side_layers]

    def call(self, inputs, training=None, mask=None):
        if not self.side_outputs:
            return super().call(inputs, training, mask)
        return self._call_whole(inputs, training, mask)[0]

    def get_config(self):
        return self._whole().get_config()

    @classmethod
    def from_config(cls, config, custom_objects=None):
        whole = keras.Model.from_config(config, custom_objects)
        outputs, *side_outputs = whole.output
        model = cls(whole.input, outputs, name=whole.name)
        for tensor in side_outputs:
            model._extend(tensor)
        return model

    def _whole(self):
        return keras.Model(self.input, [self.output, *self.side_outputs], name=self.name)

    def _extend(self, tensor):
        self.side_outputs = [*self.side_outputs, tensor]
        whole, own = self._whole(), self.layers
        self.side_layers = [*self.side_layers, *(new for new in whole.layers if new not in own)]
        self._call_whole = whole.call
