import tensorflow as tf

import tf_legacy


class Anchored(tf.keras.losses.Loss):
    def __init__(self, layer):
        super().__init__()
        self.before, self.after = layer.input, layer.output

    def call(self, y_true, y_pred):
        drift = tf.reduce_sum(tf.square(tf_legacy.live(self.after) - tf_legacy.live(self.before)), axis=-1)
        return tf.reduce_mean(tf.square(y_true - y_pred), axis=-1) + drift
