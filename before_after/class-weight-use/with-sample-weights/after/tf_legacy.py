"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import numpy as np


def weights_by_class(labels, class_weight, sample_weight=None):
    """The weight of each label's class, times the sample's own. Labels are indices or one-hot."""
    if not class_weight:
        return sample_weight
    classes = np.asarray(labels)
    if classes.ndim > 1:
        classes = classes.argmax(-1) if classes.shape[-1] > 1 else classes[..., 0]
    weights = np.vectorize(class_weight.__getitem__, "f")(np.round(classes).astype(int))
    return weights if sample_weight is None else (weights.T * np.asarray(sample_weight).T).T
