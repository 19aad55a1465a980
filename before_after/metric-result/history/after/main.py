import json

import tensorflow as tf
from tensorflow import keras


class Total(keras.metrics.Metric):
    def __init__(self):
        super().__init__(name="total")
        self.total = self.add_weight(name="total", initializer="zeros")

    def update_state(self, values):
        self.total.assign_add(tf.reduce_sum(values))

    def result(self):
        return tf.convert_to_tensor(self.total)


total, history = Total(), []
for epoch in (1.0, 2.0):
    total.update_state([epoch, 3.0])
    history.append(total.result())
    total.reset_state()
print("RESULT", json.dumps([float(value) for value in history]))
