"""Makes today's layers, initializers, losses and so on from the configurations of Keras 2."""

from __future__ import annotations

import inspect
from typing import Any

import keras

from codemods.convert.inside.failures import Cannot, explained
from codemods.convert.inside.project_code import ProjectCode

HOMES = (
    *(keras.layers, keras.initializers, keras.regularizers, keras.constraints),
    keras.optimizers.schedules,
)
RENAMED_CLASSES = {
    "BatchNormalizationV1": "BatchNormalization",
    "BatchNormalizationV2": "BatchNormalization",
    "SyncBatchNormalization": "BatchNormalization",
    "ThresholdedReLU": "ReLU",
}
RENAMED_SETTINGS = {
    "LeakyReLU": {"alpha": "negative_slope"},
    "ThresholdedReLU": {"theta": "threshold"},
    "CategoryEncoding": {"max_tokens": "num_tokens"},
    "Discretization": {"bins": "bin_boundaries"},
    "IntegerLookup": {
        "max_values": "max_tokens",
        "mask_value": "mask_token",
        "oov_value": "oov_token",
    },
}
RENAMED_VALUES = {
    "output_mode": {"binary": "multi_hot", "tf-idf": "tf_idf"},
    "reduction": {"auto": "sum_over_batch_size"},
    "distribution": {"normal": "truncated_normal"},
}
OF_THE_MODEL = ("batch_input_shape", "input_length", "input_shape")
MEANINGLESS = {
    *("dtype", "implementation", "groups", "fused", "has_input_vocabulary", "vocabulary_size"),
    *("query_shape", "key_shape", "value_shape", "time_major", "fn", "encoding", "seed"),
    *("kernel_initializer", "jit_compile", "is_legacy_optimizer", "name", "trainable"),
}
"""Where today's class lacks one of these settings, nothing is lost with it."""


class Objects:
    def __init__(self, project: ProjectCode, job: dict[str, Any], old: dict[str, Any]) -> None:
        self.project, self.job, self.old = project, job, old
        self.custom: dict[str, Any] = {}
        """What `load_model` needs as `custom_objects`."""
        self.supporting: set[str] = set()
        self.notes: list[str] = []

    def support(self, name: str) -> Any:
        self.supporting.add(name)
        return getattr(self.project.module(self.job["support"]), name)

    def own(self, stored: str) -> Any:
        """The project's class or function that the old side took for this name, as it is now."""
        name = stored.rpartition(">")[2]
        sources = self.old["objects"]
        was = next((s for key, s in sources.items() if key.rpartition(">")[2] == name), None)
        if was and name not in self.custom:
            places = [place[:2] for place in self.job["new_objects"].get(name, ())]
            file, expression = next((p for p in places if p[0] == was[0]), (places or [was])[0])
            with explained(f"{file} cannot give {name} on today's TensorFlow"):
                self.custom[name] = self.project.value(file, expression)
        return self.custom.get(name)

    def activation(self, name: str) -> Any:
        is_changed = name == "hard_sigmoid" and not self.own(name)
        return self.support("keras2_hard_sigmoid") if is_changed else self.own(name) or name

    def revived(self, key: str, value: Any) -> Any:
        """One setting."""
        if isinstance(value, dict) and {"class_name", "config"} <= value.keys():
            if value["class_name"] == "function":
                return self.activation(value["config"])
            if key == "dtype":
                return value["config"]["name"]
            if value["class_name"] == "__tensor__":
                return value["config"]["value"]
            return self.made(value["class_name"], value["config"])
        if key == "cells":
            return [self.revived("", cell) for cell in value]
        if isinstance(value, str) and key.endswith(("activation", "standardize", "split")):
            return self.activation(value)
        return RENAMED_VALUES.get(key, {}).get(value, value) if isinstance(value, str) else value

    def made(self, name: str, config: dict[str, Any], homes: Any = HOMES, cls: Any = None) -> Any:
        if self.own(name) and not cls:
            return self.made_by_the_project(self.own(name), config)
        today = RENAMED_CLASSES.get(name, name).rpartition(">")[2]
        known = next((getattr(home, today) for home in homes if hasattr(home, today)), None)
        if not (cls or known):
            raise Cannot(f"Keras 3 has no {name}")
        renamed = RENAMED_SETTINGS.get(name, {})
        settings = {renamed.get(k, k): v for k, v in config.items() if k not in OF_THE_MODEL}
        if "BatchNormalization" in name and isinstance(settings["axis"], (list, tuple)):
            (settings["axis"],) = settings["axis"]
        if name == "Discretization" and "int" in str(settings.get("dtype")):
            del settings["dtype"]  # Today `predict` would cast the inputs to it.
        if settings.get("pad_to_max_tokens") and not settings.get("max_tokens"):
            settings["pad_to_max_tokens"] = False
        if "name" in settings:
            settings["name"] = (settings["name"] or name).replace("/", "_")
        cls = cls or known
        taken = _parameters(cls)
        for key in sorted(settings.keys() - taken - MEANINGLESS):
            if settings[key]:
                self.notes.append(f"{name} has lost its setting {key}={settings[key]!r:.40}.")
        revived = {key: self.revived(key, settings[key]) for key in settings if key in taken}
        if self.old["is_standalone"] and revived.get("activity_regularizer"):
            summed = self.support("SummedOverBatch")
            revived["activity_regularizer"] = summed(revived["activity_regularizer"])
        return cls(**revived)

    def made_by_the_project(self, cls: Any, config: dict[str, Any]) -> Any:
        """Its `from_config` is given what today's Keras would have stored."""
        settings = {key: value for key, value in config.items() if key not in OF_THE_MODEL}
        for key, value in settings.items():
            if key == "name" and value:
                settings[key] = value.replace("/", "_")
            elif key == "reduction" or (key == "dtype" and isinstance(value, dict)):
                settings[key] = self.revived(key, value)
            elif isinstance(value, dict) and {"class_name", "config"} <= value.keys():
                settings[key] = keras.saving.serialize_keras_object(self.revived(key, value))
            elif isinstance(value, str):
                self.own(value)
        if not hasattr(cls, "from_config"):
            return cls(**settings)
        with keras.saving.custom_object_scope(self.custom):
            return cls.from_config(settings)


def _parameters(cls: Any) -> set[str]:
    """Those of a layer's own constructor, since it may pass others to its base class itself."""
    own = next(c for c in cls.__mro__ if c.__module__.startswith("keras."))
    names = {name for c in (cls, own) for name in inspect.signature(c.__init__).parameters}
    if issubclass(cls, keras.Layer) and "kwargs" in names:
        names |= {"name", "trainable", "dtype", "activity_regularizer"}
    if issubclass(cls, keras.layers.RNN):
        names.add("zero_output_for_mask")
    if issubclass(cls, (keras.layers.LSTM, keras.layers.GRU)):
        names.add("implementation")
    return names
