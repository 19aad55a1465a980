"""Input pipelines built with `tf.data`."""
