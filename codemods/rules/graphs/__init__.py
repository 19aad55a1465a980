"""`tf.function`: code that runs eagerly, yet fails or loses results in a graph."""
