import tensorflow as tf

gate = tf.keras.layers.Activation("hard_sigmoid")
