import tensorflow as tf

tf.compat.v1.disable_v2_behavior()

x = tf.compat.v1.placeholder(tf.float32, [])
weight = tf.compat.v1.Variable(1.0)
step = tf.compat.v1.Variable(0, trainable=False)
train = tf.compat.v1.train.AdamOptimizer(0.1).minimize(tf.square(weight * x), step)
