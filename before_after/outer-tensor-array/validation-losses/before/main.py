import json

import tensorflow as tf


def record(errors, step, batch):
    return errors.write(step, tf.reduce_mean(tf.square(batch)))


@tf.function
def evaluate(batches, errors):
    """The mean square of each batch."""
    for step in tf.range(len(batches)):
        errors = record(errors, step, batches[step])
    return errors.stack()


def report(batches):
    errors = tf.TensorArray(tf.float32, size=len(batches))
    return evaluate(batches, errors=errors).numpy().tolist()


warm_up = evaluate(tf.ones((1, 2)), tf.TensorArray(tf.float32, size=1)).numpy().tolist()
print("RESULT", json.dumps([warm_up, report(tf.reshape(tf.range(6.0), (3, 2)))]))
