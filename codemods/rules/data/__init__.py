"""Input pipelines: `tf.data` and image iterators."""
