"""Saves and loads models under the names that Keras 2 took, and Keras 3 refuses."""

import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import h5py
import keras
import tensorflow as tf

from codemods.support.keras2.checkpoints import PeriodicCheckpoint


def save_hdf5_weights(model: Any, filepath: Any) -> None:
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


def save_weights(
    model: Any, filepath: Any, overwrite: bool = True, save_format: Any = None
) -> None:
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


def load_weights(model: Any, filepath: Any, **options: Any) -> None:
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


def load_hdf5_weights(model: Any, filepath: Any, **options: Any) -> None:
    """Read weights from HDF5, whatever the file is named."""
    with _named_for_its_format(os.fspath(filepath)) as path:
        model.load_weights(path, **options)


def save_model(
    model: Any,
    filepath: Any,
    overwrite: bool = True,
    include_optimizer: bool = True,
    save_format: Any = None,
) -> None:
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


def load_model(filepath: Any, custom_objects: Any = None, *args: Any, **options: Any) -> Any:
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


class HDF5Checkpoint(keras.callbacks.ModelCheckpoint):
    """A `ModelCheckpoint` that takes the ending `.hdf5`, as `save` still does."""

    def __init__(self, filepath: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__("checked.h5", *args, **kwargs)
        self.filepath = filepath


class _SavedBy:
    """A model whose files are written by another function."""

    def __init__(self, model: Any, write: Any) -> None:
        self._model = model
        self.save = self.save_weights = lambda filepath, overwrite: write(model, filepath)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_model"), name)


class HDF5WeightsCheckpoint(keras.callbacks.ModelCheckpoint):
    """A `ModelCheckpoint` that saves weights under any name, in the layout of Keras 2."""

    def __init__(self, filepath: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__("checked.weights.h5", *args, **kwargs)
        self.filepath = filepath

    def set_model(self, model: Any) -> None:
        super().set_model(_SavedBy(model, save_hdf5_weights))


class WholeModelCheckpoint(keras.callbacks.ModelCheckpoint):
    """A `ModelCheckpoint` that saves the model under any name, as `save_model` here does."""

    def __init__(self, filepath: Any, *args: Any, save_format: Any = None, **kwargs: Any) -> None:
        super().__init__("checked.keras", *args, **kwargs)
        self.filepath, self.save_format = os.fspath(filepath), save_format

    def set_model(self, model: Any) -> None:
        super().set_model(_SavedBy(model, partial(save_model, save_format=self.save_format)))


class AnyNameCheckpoint(PeriodicCheckpoint):
    """A `ModelCheckpoint` that takes any name, as `save_model` and `save_weights` here do."""

    def __init__(self, filepath: Any, *args: Any, save_format: Any = None, **kwargs: Any) -> None:
        super().__init__("checked.weights.h5", *args, **kwargs)
        self.filepath = os.fspath(filepath)
        self.save_format = save_format

    def set_model(self, model: Any) -> None:
        write = save_weights if self.save_weights_only else save_model
        super().set_model(_SavedBy(model, partial(write, save_format=self.save_format)))


def _may_replace(path: str) -> bool:
    question = f"{path} already exists - overwrite? [y/n]"
    return not os.path.exists(path) or input(question).strip().lower() == "y"


@contextmanager
def _named_for_its_format(path: str) -> Iterator[str]:
    if path.endswith((".h5", ".hdf5")) or not h5py.is_hdf5(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield shutil.copyfile(path, os.path.join(folder, "model.h5"))


def _write_weights_checkpoint(model: Any, path: str) -> None:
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


def _read_weights_checkpoint(model: Any, path: str) -> None:
    reader = tf.train.load_checkpoint(path)

    def stored(part: str) -> list[Any]:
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


def _renew_optimizer(model: Any, path: str, custom_objects: Any) -> None:
    """Keras 3 builds the optimizer for no weights at all, so that `fit` raises."""
    with h5py.File(path, "r") as file:
        if "optimizer_weights" not in file or not str(file.attrs["keras_version"]).startswith("3"):
            return
        group = file["optimizer_weights"]
        state = [group[name][()] for name in group.attrs["weight_names"]]
    _restart_optimizer(model, custom_objects)
    _restore_optimizer(model, state)


def _restart_optimizer(model: Any, custom_objects: Any) -> None:
    config = model.optimizer.get_config()
    model.optimizer = type(model.optimizer).from_config(config, custom_objects)


def _restore_optimizer(model: Any, state: list[Any]) -> None:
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
