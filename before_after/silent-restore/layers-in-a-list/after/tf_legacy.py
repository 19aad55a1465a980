"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import os

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class StrictCheckpoint(tf.train.Checkpoint):
    """Saves layers in lists and dicts too, and raises where weights would not be restored."""

    @property
    def save_counter(self):
        # `save` and `CheckpointManager.save` both ask for this before they write.
        _track_contents(self)
        return super().save_counter

    def write(self, file_prefix, options=None):
        _track_contents(self)
        return super().write(file_prefix, options)

    def read(self, save_path, options=None):
        path = os.fspath(save_path or "")
        if not path or "_CHECKPOINTABLE_OBJECT_GRAPH" not in dict(tf.train.list_variables(path)):
            return super().read(save_path, options)
        _track_contents(self)
        view = tf.train.CheckpointView(path)
        matched = view.match(getattr(self, "root", self))
        for node, found in matched.items():
            if _is_laid_out_otherwise(found, set(view.children(node))):
                raise ValueError(
                    f"{found.name} would not be restored from {path}, which was written before "
                    "the migration. Run `tfmod convert`."
                )
        layers = [found for found in matched.values() if isinstance(found, keras.layers.Layer)]
        inner = {id(part) for layer in layers for part in _layers_below(layer)}
        for layer in layers:
            if id(layer) not in inner and _would_start_afresh(layer):
                raise ValueError(f"Call {layer.name} on one batch before {path} is restored.")
        return super().read(save_path, options).assert_nontrivial_match()


def _layers_below(root):
    parts = tf.train.TrackableView(root).descendants()[1:]
    return [part for part in parts if isinstance(part, keras.layers.Layer)]


def _track_contents(root):
    """TensorFlow does not look into the lists and dicts of a Keras 3 layer."""
    layers = _layers_below(root)
    for layer in layers:
        if isinstance(layer, keras.Sequential):
            layers += layer.layers
            continue
        tracked = set(map(id, tf.train.TrackableView(layer).descendants()))
        for name, held in list(vars(layer).items()):
            for index, item in enumerate(held if isinstance(held, list) else []):
                if id(item) in tracked or not isinstance(item, keras.layers.Layer | keras.Variable):
                    continue
                if not hasattr(layer, "checkpointed_contents"):
                    layer.checkpointed_contents = tf.Module()
                setattr(layer.checkpointed_contents, f"{name}_{index}", item)
                tracked.add(id(item))
                if isinstance(item, keras.layers.Layer):
                    layers += [item, *_layers_below(item)]


def _is_laid_out_otherwise(found, saved):
    if isinstance(found, keras.optimizers.Optimizer):
        return bool(saved & {"iter", "_index_dict"})
    if not isinstance(found, keras.layers.Layer):
        return False
    # What was the attribute `kernel` is now a property, and is saved as `_kernel`.
    moved = (name for name in saved if isinstance(getattr(type(found), name, None), property))
    is_missing = hasattr(found, "checkpointed_contents") and "checkpointed_contents" not in saved
    return is_missing or "layer-0" in saved or any(moved)


def _would_start_afresh(layer):
    """The first call of such a layer initializes its inner layers after they are restored."""
    if layer.built:
        return False
    if isinstance(layer, keras.Sequential):
        return any(map(_would_start_afresh, layer.layers))
    inner = _layers_below(layer)
    has_no_weights_yet = not inner and not layer.weights
    return any(not part.built for part in inner) or (
        has_no_weights_yet and not type(layer).__module__.startswith("keras.")
    )
