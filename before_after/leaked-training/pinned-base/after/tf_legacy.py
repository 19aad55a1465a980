"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import contextlib

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@contextlib.contextmanager
def _training_restored(layer):
    """All the layers under one outermost call share a context, which holds the last value given."""
    context = layer._get_call_context()
    outer = getattr(context, "training", None)
    try:
        yield
    finally:
        context.training = outer


@keras.saving.register_keras_serializable("tf_legacy")
class Apart(keras.layers.Wrapper):
    """Runs a layer in a functional model, with a `training` that holds for that layer alone."""

    def __init__(self, layer, **kwargs):
        super().__init__(layer, **kwargs)
        self._convert_input_args = False

    def __call__(self, *args, **kwargs):
        with _training_restored(self):
            return super().__call__(*args, **kwargs)

    def build(self, input_shape=None):
        pass  # The layer builds itself when it is called.

    def call(self, inputs, training=None):
        return self.layer(inputs, training=training)

    def compute_output_spec(self, inputs, training=None):
        outputs = self.call(inputs, training)
        return keras.tree.map_structure(lambda y: keras.KerasTensor(y.shape, y.dtype), outputs)

    def compute_mask(self, inputs, mask=None):
        return None  # The layer has set its own.
