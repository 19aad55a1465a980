import tensorflow as tf

vectors = tf.keras.Input((2,))
tf.keras.Model(vectors, tf.math.l2_normalize(vectors, axis=-1)).save("unit.h5")
