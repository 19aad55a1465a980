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


def save_model(model, filepath, overwrite=True, include_optimizer=True, save_format=None):
    """Write one file, or else a folder that is both a Keras model and a SavedModel."""
    path = os.fspath(filepath)
    if not overwrite and not _may_replace(path):
        return
    if save_format != "tf" and path.endswith((".h5", ".hdf5", ".keras")):
        model.save(path, include_optimizer=include_optimizer)
    elif save_format in ("h5", "hdf5"):
        with tempfile.TemporaryDirectory() as folder:
            model.save(os.path.join(folder, "model.h5"), include_optimizer=include_optimizer)
            shutil.copyfile(os.path.join(folder, "model.h5"), path)
    else:
        keras.saving.save_model(model, os.path.join(path, ""), zipped=False)
        model.export(path, verbose=False)


def load_model(filepath, custom_objects=None, *args, **options):
    """Read a model, going by what the file holds. The optimizer is left as Keras 2 left it."""
    with _named_for_its_format(os.fspath(filepath)) as path:
        model = keras.models.load_model(path, custom_objects, *args, **options)
        if not getattr(model, "optimizer", None):
            return model
        if h5py.is_hdf5(path):
            _renew_optimizer(model, path, custom_objects)
        elif tf.saved_model.contains_saved_model(path):  # That gave back only the settings.
            _restart_optimizer(model, custom_objects)
    return model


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


def _renew_optimizer(model, path, custom_objects):
    """Keras 3 builds the optimizer for no weights at all, so that `fit` raises."""
    with h5py.File(path, "r") as file:
        if "optimizer_weights" not in file or not str(file.attrs["keras_version"]).startswith("3"):
            return
        group = file["optimizer_weights"]
        state = [group[name][()] for name in group.attrs["weight_names"]]
    _restart_optimizer(model, custom_objects)
    _restore_optimizer(model, state)


def _restart_optimizer(model, custom_objects):
    config = model.optimizer.get_config()
    model.optimizer = type(model.optimizer).from_config(config, custom_objects)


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
