import json

import numpy as np
import tensorflow as tf
from tensorflow import keras


class Halved(keras.Sequential):
    def train_step(self, data):
        x, y, weights = data
        with tf.GradientTape() as tape:
            scores = self(x, training=True)
            loss = self.compute_loss(y=y, y_pred=scores, sample_weight=weights)
            # The first metric is the logged loss.
            self.metrics[0].update_state(loss, sample_weight=tf.shape(tf.nest.flatten(scores)[0])[0])
        gradients = [g / 2 for g in tape.gradient(loss, self.trainable_weights)]
        self.optimizer.apply_gradients(zip(gradients, self.trainable_weights))
        return {m.name: m.result() for m in self.metrics}

    def test_step(self, data):
        x, y = data
        scores = self(x)
        # The first metric is the logged loss.
        self.metrics[0].update_state(self.compute_loss(y=y, y_pred=scores), sample_weight=tf.shape(tf.nest.flatten(scores)[0])[0])
        return {m.name: m.result() for m in self.metrics}


layer = keras.layers.Dense(1, kernel_initializer="ones", kernel_regularizer="l2")
model = Halved([keras.Input((3,)), layer])
model.compile("sgd", "mse")
x, y, weights = np.eye(3), np.array([[3.0], [0.5], [-1.0]]), np.array([1.0, 2.0, 0.5])
run = model.fit(x, y, sample_weight=weights, batch_size=2, epochs=2, shuffle=False, verbose=0)
print("RESULT", json.dumps([*run.history["loss"], model.evaluate(x, y, batch_size=2, verbose=0)]))
