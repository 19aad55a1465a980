import tensorflow as tf

from tf_legacy import TFOp

vectors = tf.keras.Input((2,))
tf.keras.Model(vectors, TFOp(tf.math.l2_normalize)(vectors, axis=-1)).save("unit.h5")
