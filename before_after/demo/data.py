"""Noisy tides: from twelve hours of readings, forecast the next."""

import numpy as np
import tensorflow as tf

HOURS = 12


def tides(count):
    phase = np.random.uniform(0, 2 * np.pi, (count, 1))
    level = np.sin(phase + 0.5 * np.arange(HOURS + 1))
    level = (level + np.random.normal(0, 0.05, level.shape)).astype(np.float32)
    rows = tf.data.Dataset.from_tensor_slices((level[:, :-1, None], level[:, -1:]))
    return rows.shuffle(count).batch(32)
