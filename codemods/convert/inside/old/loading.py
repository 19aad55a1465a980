"""Loads an old file as its own Keras would, with plain twins for the layers of cuDNN."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import tensorflow as tf

from codemods.convert.inside.anatomy import is_a, is_layer, layers_in
from codemods.convert.inside.building import Building
from codemods.convert.inside.failures import Cannot, cause_of, explained
from codemods.convert.inside.old import checkpoints, inputs, lambdas
from codemods.convert.inside.old.runtime import keras_for, keras_of, standalone_keras
from codemods.convert.inside.project_code import ProjectCode

HOMES = "layers activations initializers regularizers constraints losses metrics optimizers models"
OWN_WORDS = ("acc", "accuracy", "ce", "crossentropy", "Functional")
UNKNOWN = re.compile(r"(?:Unknown [\w ]+: ?|Could not locate \w+ )'?([\w<>]+)")
NO_CODE = "convert it in the project that defines it"


class Loader:
    def __init__(self, job: dict[str, Any], code: ProjectCode, folder: Path) -> None:
        self.job, self.code, self.folder = job, code, folder
        self.keras = keras_for(job["is_standalone"])
        self.notes: list[str] = []
        self.sources: dict[str, list[str]] = {}
        """The file and the expression that gave each custom object."""
        self.broken: dict[str, str] = {}
        """Why others gave none."""
        self.called_with: Any = None
        """What the project's code called its model with."""
        self.place = checkpoints.Place()

    def load(self) -> Any:
        lambdas.install(self.code, self.job["objects"], self.keras)
        if self.job["builder"]:
            return self._built()
        objects = self._custom_objects(shadowing=False)
        try:
            return self._whole(objects)
        except Cannot:
            raise
        except Exception as error:
            # The file does not say whether its `Attention` is the project's or that of Keras.
            more = self._custom_objects(shadowing=True)
            if len(more) > len(objects):
                with suppress(Exception):
                    return self._whole(more)
            raise Cannot(self._refusal(error)) from error

    def _custom_objects(self, shadowing: bool) -> dict[str, Any]:
        objects = {**_plain_twins(self.keras), "relu6": tf.nn.relu6}  # MobileNet once named it.
        for stored in self.job["named"]:
            name = stored.rpartition(">")[2]
            for file, expression, is_stated in self.job["objects"].get(name, ()):
                if is_stated or shadowing or name != stored or not _is_built_in(name, self.keras):
                    try:
                        objects[name] = objects[stored] = self.code.value(file, expression)
                    except Exception as error:
                        self.broken[name] = f"{file} cannot give {name}: {cause_of(error)}"
                    else:
                        self.sources[stored] = [file, expression]
                        break
        return objects

    def _refusal(self, error: Exception) -> str:
        unknown = UNKNOWN.search(str(error))
        if not unknown:
            return f"TensorFlow {tf.__version__} cannot load it: {cause_of(error)}"
        return self._lacking(unknown[1])

    def _lacking(self, stored: str) -> str:
        name = stored.rpartition(">")[2]
        return self.broken.get(name, f"it names {name}, which is no part of Keras; {NO_CODE}")

    def _whole(self, objects: dict[str, Any]) -> Any:
        keras, path = self.keras, self._readable()
        if self.job["architecture"]:
            text = Path(self.job["architecture"]).read_text(encoding="utf-8-sig")
            model = keras.models.model_from_json(text, objects)
            self._fill(model)
            return model
        model = self._compiled(path, objects) if self.job["trains"] else None
        model = model or keras.models.load_model(path, objects, compile=False)
        if not is_layer(model):
            raise Cannot("it holds no Keras model; tf.saved_model.load still reads it")
        for layer in layers_in(model):
            if is_a(layer, "RevivedLayer", "RevivedNetwork"):
                raise Cannot(self._lacking(type(layer).__name__))
        if self.job["kind"] == "SavedModel" and getattr(model, "optimizer", None):
            checkpoints.restore_optimizer(model, os.path.join(path, "variables", "variables"))
        return model

    def _compiled(self, path: str, objects: dict[str, Any]) -> Any:
        """None if its loss or optimizer is missing. A missing metric is left out."""
        while True:
            try:
                return self.keras.models.load_model(path, objects)
            except Cannot:
                raise
            except Exception as error:
                unknown = UNKNOWN.search(str(error))
                if not unknown or "metric" not in unknown[0] or unknown[1] in objects:
                    why = self._refusal(error).partition("; ")[0]
                    self.notes.append(f"It comes without its loss and optimizer: {why}.")
                    return None
                self.notes.append(f"The metric {unknown[1]} is left out: the project lacks it.")
                objects = {**objects, unknown[1]: left_out}

    def _readable(self) -> str:
        """Later versions tell the format by the name."""
        path = self.job["path"]
        ending = {"HDF5": ".h5", "archive": ".keras"}.get(self.job["kind"], "")
        if path.endswith(ending) and not (self.job["has_layer_names"] and ".weights." in path):
            return str(path)
        link = self.folder / f"old{ending}"
        if not link.exists():
            os.link(path, link) if os.name == "nt" else link.symlink_to(path)
        return str(link)

    def _built(self) -> Any:
        all_keras = list(filter(None, (tf.keras, standalone_keras())))
        for keras in all_keras:
            for name, twin in _plain_twins(keras).items():
                setattr(keras.layers, name, twin)
        building = Building(self.code, self.job, [keras.Model for keras in all_keras])
        model = building.run(needs_call=True)
        self.keras, self.called_with = keras_of(model), building.called_with
        if not model.built:
            self._build(model)
        self._fill(model, building.checkpoint)
        return model

    def _build(self, model: Any) -> None:
        cause = "it is not called"
        if self.job["inputs"]:
            self.called_with = inputs.given(self.job["inputs"], model)[0]
            batches = iter([self.called_with])
        else:
            attempts = () if self.called_with is None else inputs.attempts(model, self.called_with)
            batches = (attempt[0] for attempt in attempts)
        for batch in batches:
            try:
                model(tf.nest.map_structure(tf.constant, batch))
                return
            except Exception as error:
                cause = cause_of(error)
        raise Cannot(
            f"the model of {self.job['builder'][1]} has no weights yet ({cause}); "
            "call it there on one batch, or pass --inputs"
        )

    def _fill(self, model: Any, holder: Any = None) -> None:
        path, kind = self._readable(), self.job["kind"]
        with explained("its weights do not suit the model"):
            if kind in ("HDF5", "archive"):
                model.load_weights(path)
            else:
                inner = os.path.join(path, "variables", "variables")
                prefix = inner if kind == "SavedModel" else path
                self.place = checkpoints.restore(
                    model, prefix, self.job["part"], holder, self.notes
                )


def left_out(y_true: Any, y_pred: Any) -> Any:
    return tf.zeros(tf.shape(y_pred)[:-1])


def _is_built_in(name: str, keras: Any) -> bool:
    return name in OWN_WORDS or any(hasattr(getattr(keras, home), name) for home in HOMES.split())


def _plain_twins(keras: Any) -> dict[str, Any]:
    """Keras rearranges the weights of cuDNN by itself when it loads them into these."""

    def twin(plain: Any, **settings: Any) -> Any:
        def make(_: Any, *args: Any, **kwargs: Any) -> Any:
            return plain(*args, **{**kwargs, **settings}, recurrent_activation="sigmoid")

        def from_config(config: Any) -> Any:
            return make(None, **config)

        return type("Twin", (), {"__new__": make, "from_config": from_config})

    layers = keras.layers
    return {"CuDNNLSTM": twin(layers.LSTM), "CuDNNGRU": twin(layers.GRU, reset_after=True)}
