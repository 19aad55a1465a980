"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import numpy as np


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class RandomFourierFeatures(keras.layers.Layer):
    """Cosines of fixed random projections. Their dot products approximate a radial kernel."""

    def __init__(
        self, output_dim, kernel_initializer="gaussian", scale=None, trainable=False, name=None,
        **kwargs
    ):
        super().__init__(trainable=trainable, name=name, **kwargs)
        self.output_dim, self.kernel_initializer, self.scale = output_dim, kernel_initializer, scale

    def build(self, input_shape):
        shape, law = (input_shape[-1], self.output_dim), str(self.kernel_initializer).lower()
        start = self.kernel_initializer
        if law == "gaussian":
            start = keras.initializers.RandomNormal(stddev=1.0)
        elif law == "laplacian":
            start = keras.initializers.Constant(np.tan(np.pi * (np.random.rand(*shape) - 0.5)))
        self.scale = self.scale or ((shape[0] / 2) ** 0.5 if law == "gaussian" else 1.0)
        phase = keras.initializers.RandomUniform(0.0, 2 * np.pi)
        scale = keras.initializers.Constant(self.scale)
        self.unscaled_kernel = self.add_weight(shape, start, trainable=False)
        self.bias = self.add_weight(shape[1:], phase, trainable=False)
        self.kernel_scale = self.add_weight((1,), scale, constraint="non_neg")

    def call(self, inputs):
        kernel = self.unscaled_kernel / self.kernel_scale
        return keras.ops.cos(keras.ops.matmul(inputs, kernel) + self.bias)

    def get_config(self):
        return {**super().get_config(), "scale": self.scale}
