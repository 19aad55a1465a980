import json

import tensorflow as tf
from tensorflow import keras

import tf_legacy


class Learner(keras.layers.Layer):
    def __init__(self, optimizer):
        super().__init__()
        self.dense = keras.layers.Dense(1, kernel_initializer="ones")
        self.optimizer = optimizer

    def step(self, x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(self.dense(x) ** 2)
        weights = self.dense.trainable_weights
        tf_legacy.apply_to_any(self.optimizer, zip(tape.gradient(loss, weights), weights))


adam = keras.optimizers.Adam(0.1)
learners = [Learner(adam) for _ in range(2)]
for learner in learners * 2:
    learner.step(tf.ones((1, 1)))
print("RESULT", json.dumps([learner.dense.get_weights()[0].item() for learner in learners]))
