import tensorflow as tf

loss = tf.log(1.0)
