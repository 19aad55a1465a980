"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import os
import shutil
import tempfile
import warnings
from contextlib import contextmanager

import h5py
import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def save_hdf5_weights(model, filepath):
    """Write weights in the layout of Keras 2, which `load_weights` reads from a plain `.h5`."""
    if not model.built:
        raise ValueError(f"Cannot save {filepath}: call the model on one batch first.")
    if os.fspath(filepath).endswith(".weights.h5"):
        model.save_weights(filepath)
        return
    groups = {one.name: one.trainable_weights + one.non_trainable_weights for one in model.layers}
    in_layers = {id(weight) for weights in groups.values() for weight in weights}
    own = [weight for weight in model.weights if id(weight) not in in_layers]
    with h5py.File(filepath, "w") as h5:
        h5.attrs.update(layer_names=[*groups], keras_version=keras.version(), backend="tensorflow")
        for name, weights in (groups | {"top_level_model_weights": own}).items():
            paths = [weight.path for weight in weights]
            names = [f"{path}:{paths[:place].count(path)}" for place, path in enumerate(paths)]
            h5.create_group(name).attrs["weight_names"] = names
            h5[name].update(zip(names, (weight.numpy() for weight in weights), strict=True))


def save_weights(model, filepath, overwrite=True, save_format=None):
    """Write HDF5 in the old layout or else a TensorFlow checkpoint, going by the name."""
    path = os.fspath(filepath)
    if not model.built:
        raise ValueError(f"Cannot save {path}: call the model on one batch first.")
    if path.endswith(".weights.h5"):
        model.save_weights(path, overwrite=overwrite)
    elif save_format in ("h5", "hdf5") or path.endswith((".h5", ".hdf5", ".keras")):
        if overwrite or _may_replace(path):
            save_hdf5_weights(model, path)
    elif overwrite or _may_replace(f"{path}.index"):
        _write_weights_checkpoint(model, path)


def load_weights(model, filepath, **options):
    """Read weights, going by what the file holds."""
    path = os.fspath(filepath)
    if tf.io.gfile.exists(f"{path}.index"):
        _read_weights_checkpoint(model, path)
    elif os.path.exists(in_folder := os.path.join(path, "model.weights.h5")):
        model.load_weights(in_folder, skip_mismatch=options.get("skip_mismatch", False))
    elif path.endswith(".weights.h5"):
        model.load_weights(path, skip_mismatch=options.get("skip_mismatch", False))
    else:
        load_hdf5_weights(model, path, **options)


def load_hdf5_weights(model, filepath, **options):
    """Read weights from HDF5, whatever the file is named."""
    with _named_for_its_format(os.fspath(filepath)) as path:
        model.load_weights(path, **options)


def _may_replace(path):
    question = f"{path} already exists - overwrite? [y/n]"
    return not os.path.exists(path) or input(question).strip().lower() == "y"


@contextmanager
def _named_for_its_format(path):
    if path.endswith((".h5", ".hdf5")) or not h5py.is_hdf5(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield shutil.copyfile(path, os.path.join(folder, "model.h5"))


def _write_weights_checkpoint(model, path):
    state = getattr(getattr(model, "optimizer", None), "variables", [])
    tf.train.Checkpoint(
        keras_weights=[weight.value for weight in model.weights],
        keras_optimizer=[variable.value for variable in state],
    ).write(path)
    # This is what `tf.train.latest_checkpoint` reads. It takes a name to be beside it.
    folder, name = os.path.split(path)
    state = tf.compat.v1.train.generate_checkpoint_state_proto("", name)
    with tf.io.gfile.GFile(os.path.join(folder, "checkpoint"), "w") as file:
        file.write(str(state))


def _read_weights_checkpoint(model, path):
    reader = tf.train.load_checkpoint(path)

    def stored(part):
        count = sum(key.startswith(f"{part}/") for key in reader.get_variable_to_shape_map())
        return [reader.get_tensor(f"{part}/{i}/.ATTRIBUTES/VARIABLE_VALUE") for i in range(count)]

    weights = stored("keras_weights")
    if not weights:
        raise ValueError(
            f"{path} was written by Keras 2 or tf.train.Checkpoint. Run `tfmod convert`."
        )
    if not model.built:
        raise ValueError(f"Cannot load {path}: call the model on one batch first.")
    model.set_weights(weights)
    if getattr(model, "optimizer", None):
        _restore_optimizer(model, stored("keras_optimizer"))


def _restore_optimizer(model, state):
    optimizer = model.optimizer
    if len(state) > len(optimizer.variables) and not optimizer.built:
        optimizer.build(model.trainable_variables)
    pairs = list(zip(optimizer.variables, state, strict=False))
    if len(pairs) < len(state) or any(tuple(mine.shape) != saved.shape for mine, saved in pairs):
        warnings.warn(
            "The saved state does not suit this optimizer, which starts afresh.", stacklevel=3
        )
        return
    for variable, value in pairs:
        variable.assign(value)
