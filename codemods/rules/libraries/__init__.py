"""The libraries round TensorFlow: Addons, Hub and the rest."""
