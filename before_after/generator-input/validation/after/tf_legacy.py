"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import itertools

import keras
import numpy as np
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def dataset_of(generator, any_size=False, prefetch=True):
    """A generator as a dataset, whose next pass goes on from its last one.

    With `any_size`, lengths and image sizes may differ from those in the first two batches.
    """
    stream = map(_as_batch, generator)
    first = list(itertools.islice(stream, 2))
    batches = itertools.chain(first, stream)
    specs = keras.tree.map_structure(lambda *parts: _spec_of(parts, any_size), *first)
    dataset = tf.data.Dataset.from_generator(lambda: batches, output_signature=specs)
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = prefetch
    return dataset.with_options(options)


def _as_batch(batch):
    """Tuples for lists, arrays of Keras's float type for floats, and no None for sample weights."""

    def converted(part):
        if isinstance(part, dict):
            return {name: converted(inner) for name, inner in part.items()}
        if isinstance(part, list | tuple) and not np.isscalar(keras.tree.flatten(part)[0]):
            return tuple(map(converted, part))
        if tf.is_tensor(part):
            return part
        array = np.array(part.toarray() if hasattr(part, "toarray") else part)
        return array.astype(keras.config.floatx()) if array.dtype.kind == "f" else array

    parts = batch if isinstance(batch, list | tuple) else [batch]
    return tuple(converted(p) for p in parts if any(v is not None for v in keras.tree.flatten(p)))


def _spec_of(parts, any_size):
    """The last axis of a sequence or an image holds features, and one of size 1 holds a label."""
    shapes = [part.shape for part in parts]
    shape = [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*shapes, strict=True)]
    is_last_kept = len(shape) > 2 or shape[-1] == 1
    for axis in range(max(len(shape) - is_last_kept, 1) if any_size else 1):
        shape[axis] = None
    spec = tf.type_spec_from_value(parts[0])
    return type(spec)(shape, spec.dtype)
