import json

import numpy as np
import tensorflow as tf
from tensorflow import keras

sample = keras.Input((2,), name="sample")
trust = keras.Input((1,), name="trust")
head = keras.layers.Dense(1, activation="tanh", kernel_initializer="ones")


class CapturingModel(keras.Model):
    """While a step runs, the loss finds the value of each `captured` tensor in its `live`."""

    def train_step(self, data):
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        with tf.GradientTape() as tape:
            y_pred, loss = self.forward(x, y, sample_weight, training=True)
            loss = self.optimizer.scale_loss(loss)
        self.optimizer.apply(tape.gradient(loss, self.trainable_weights), self.trainable_weights)
        return self.compute_metrics(x, y, y_pred, sample_weight)

    def test_step(self, data):
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        y_pred, _ = self.forward(x, y, sample_weight, training=False)
        return self.compute_metrics(x, y, y_pred, sample_weight)

    def forward(self, x, y, sample_weight, training):
        whole = keras.Model(self.input, [self.output, list(self.captured)])
        y_pred, values = whole(x, training=training)
        for tensor, value in zip(self.captured, values):
            tensor.live = value
        loss = self.compute_loss(x, y, y_pred, sample_weight, training)
        self.metrics[0].update_state(loss, sample_weight=tf.shape(values[0])[0])
        return y_pred, loss


model = CapturingModel([sample, trust], head(sample))
model.captured = [sample, trust]


def loss(y_true, y_pred):
    slope = tf.gradients(y_pred, sample.live)[0]
    return tf.reduce_sum(trust.live * tf.square(y_true - y_pred) + tf.square(slope), axis=-1)


model.compile("sgd", loss)
rng = np.random.RandomState(0)
x = {"trust": rng.rand(6, 1), "sample": rng.rand(6, 2)}
history = model.fit(x, rng.rand(6, 1), batch_size=4, epochs=2, shuffle=False, verbose=0).history
print("RESULT", json.dumps([float(value) for value in history["loss"]]))
