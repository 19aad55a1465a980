"""Code that runs eagerly, yet fails or loses results under `tf.function`."""
