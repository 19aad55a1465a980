"""What stops an object from being made on the other side of `tf.function`."""


class Immovable(Exception):
    """Says why, in words that continue the finding's message."""
