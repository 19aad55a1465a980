"""Rules for what changed between Keras 2 and Keras 3."""
