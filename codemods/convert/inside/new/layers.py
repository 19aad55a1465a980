"""Chooses today's class for each layer: Keras's own, unless that would compute something else."""

from __future__ import annotations

from typing import Any

import keras

from codemods.convert.inside.new import operations
from codemods.convert.inside.new.objects import Objects

RECURRENT = ("RNN", "SimpleRNN", "LSTM", "GRU", "ConvLSTM2D", "Bidirectional")
MERGES = ("Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum", "Concatenate")


def configured(layer: dict[str, Any], objects: Objects, has_state: bool, inner: Any = None) -> Any:
    name, config = layer["class_name"], {**layer["config"], "trainable": layer["trainable"]}
    if layer["is_custom"]:
        return objects.made(name, config)
    if name == "ActivityRegularization" and objects.old["is_standalone"]:
        # Only as a setting can the penalty be summed over the batch, as it was.
        penalty = {"class_name": "L1L2", "config": {key: config.pop(key) for key in ("l1", "l2")}}
        name = "Activation"
        config.update(activation="linear", activity_regularizer=penalty)
    support = _support_class(layer, objects.old, has_state, inner)
    cls = objects.support(support) if support else getattr(keras.layers, name, None)
    if inner is not None:
        config["layer"] = inner
    if name == "Bidirectional":
        for side in ("layer", "backward_layer"):
            settings = {**config[side]["config"], "trainable": layer["trainable"]}
            config[side] = {**config[side], "config": settings}
    return objects.made(name, config, cls=cls)


def _support_class(layer: dict[str, Any], old: dict[str, Any], has_state: bool, inner: Any) -> str:
    name, config = layer["class_name"], layer["config"]
    if name == "UpSampling2D" and config.get("interpolation") == "bilinear":
        return name if old["is_standalone"] or old["release"] < (2, 0) else ""
    if name.startswith("BatchNormalization") and "training" in old:
        if not layer["trainable"] and old["release"] < (2, 0):
            return "DebiasedBatchNormalization"
        if layer["is_masked"] and old["release"] < (2, 12):
            return "UnmaskedBatchNormalization"
    if name == "TimeDistributed":
        # Today's goes step by step, which needs their number and changes a batch's statistics.
        has_statistics = bool(inner.non_trainable_weights) or isinstance(inner, keras.Model)
        is_plain = not (layer["is_masked"] or layer["has_open_time"] or has_statistics)
        return "" if is_plain and not getattr(inner, "mask_zero", False) else name
    if layer["is_masked"] and name in RECURRENT:
        gives_steps = config.get("layer", {}).get("config", config).get("return_sequences")
        differs = name == "Bidirectional" or (has_state and name in ("LSTM", "GRU"))
        if gives_steps or has_state:
            return f"Standalone{name}" if differs and old["is_standalone"] else name
    return name if layer["is_masked"] and name in MERGES else ""


def traced(layer: dict[str, Any], objects: Objects) -> Any:
    """A small model of `keras.ops` keeps the name and the place of a `Lambda`."""
    name = layer["name"].replace("/", "_")
    if operations.can_replay(layer):
        inputs = [keras.Input(spec["shape"][1:], dtype=spec["dtype"]) for spec in layer["inputs"]]
        outputs = operations.replayed(layer["graph"], inputs)
        return keras.Model(*(t[0] if len(t) == 1 else t for t in (inputs, outputs)), name=name)
    return objects.support("TracedGraph")(
        layer["graph"],
        layer["outputs"],
        [{"shape": weight["shape"], "dtype": weight["dtype"]} for weight in layer["weights"]],
        layer["training_graph"],
        name=name,
        trainable=layer["trainable"],
    )
