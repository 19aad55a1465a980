import numpy as np
import tensorflow as tf


def feature(tensor):
    serialized = tf.io.serialize_tensor(tensor).numpy()
    return tf.train.Feature(bytes_list=tf.train.BytesList(value=[serialized]))


def write(path):
    with tf.io.TFRecordWriter(path) as writer:
        for signal in np.arange(24, dtype="float32").reshape(4, 2, 3):
            features = tf.train.Features(feature={"signal": feature(signal)})
            writer.write(tf.train.Example(features=features).SerializeToString())
