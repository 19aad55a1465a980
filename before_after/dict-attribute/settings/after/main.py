import json

import tensorflow as tf


class Settings(dict):
    __getattr__ = dict.get


class Scale(tf.keras.layers.Layer):
    def __init__(self, settings):
        super().__init__()
        # Plain assignment would turn this into a plain dict.
        object.__setattr__(self, "settings", settings)

    def call(self, inputs):
        return inputs * self.settings.factor


scale = Scale(Settings(factor=3.0))
print("RESULT", json.dumps(scale(tf.constant([1.0, 2.0])).numpy().tolist()))
