import json

import tensorflow as tf

table = tf.keras.layers.Embedding(100_000, 2, embeddings_initializer="ones")
optimizer = tf.keras.optimizers.Adagrad(0.1)
for tokens in [1, 1, 2], [0, 1, 1]:
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(table(tf.constant(tokens)) ** 2)
    optimizer.apply_gradients(zip(tape.gradient(loss, table.weights), table.weights))
print("RESULT", json.dumps(table.get_weights()[0][:4, 0].tolist()))
