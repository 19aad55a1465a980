import tensorflow as tf

x = tf.compat.v1.placeholder(tf.float32, [])
weight = tf.Variable(1.0)
step = tf.Variable(0, trainable=False)
train = tf.compat.v1.train.AdamOptimizer(0.1).minimize(tf.square(weight * x), step)
