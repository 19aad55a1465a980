import tensorflow as tf

loss = tf.math.log(1.0)
