"""Builds the model that the old side described, call by call."""

from __future__ import annotations

from typing import Any

import keras

from codemods.convert.inside.failures import explained
from codemods.convert.inside.new import layers, operations
from codemods.convert.inside.new.objects import Objects

ADDED = ("AddLoss", "AddMetric")


class Builder:
    def __init__(self, described: list[dict[str, Any]], objects: Objects) -> None:
        self.described, self.objects = described, objects
        self.made: dict[int, Any] = {}
        self._given_states = {
            call["layer"]
            for model in described
            for call in model.get("calls", ())
            if sum(map(_count_tensors, (call["args"], call["kwargs"]))) > 1
        }

    def layer(self, number: int) -> Any:
        if number not in self.made:
            old = self.described[number]
            with explained(f"layer {old['name']} cannot be made in Keras 3"):
                self.made[number] = self._made(number, old)
        return self.made[number]

    def _made(self, number: int, old: dict[str, Any]) -> Any:
        if old["kind"] == "model":
            return self._model(old)
        if old["kind"] == "code":
            return layers.traced(old, self.objects)
        inner = self.layer(old["inner"]) if "inner" in old else None
        return layers.configured(old, self.objects, number in self._given_states, inner)

    def _model(self, old: dict[str, Any]) -> Any:
        name = old["name"].replace("/", "_")
        tensors = dict(enumerate(map(_input, old["input_layers"])))
        steps = [self.described[call["layer"]] for call in old["calls"]]
        self._name_apart(steps, [tensor.name for tensor in tensors.values()])
        if old["is_sequential"] and not any(map(_is_more_than_a_layer, steps)):
            model = keras.Sequential([tensors[0]], trainable=old["trainable"], name=name)
            for call in old["calls"]:
                model.add(self.layer(call["layer"]), rebuild=False)
            with explained(f"the layers of {name} do not fit together in Keras 3"):
                model.build(tensors[0].shape)
            return model
        added = []
        for call, step in zip(old["calls"], steps):
            args, kwargs = _filled(call["args"], tensors), _filled(call["kwargs"], tensors)
            if step.get("class_name") in ADDED:
                added.append((step, args[0]))
                continue
            with explained(f"layer {step['name']} cannot be called in Keras 3"):
                outputs = self._called(call["layer"], list(args), kwargs)
            tensors.update(zip(call["outputs"], keras.tree.flatten(outputs)))
        cls = self.objects.support("ExtendableModel") if added else keras.Model
        ends = _filled(old["inputs"], tensors), _filled(old["outputs"], tensors)
        model = cls(*ends, name=name, trainable=old["trainable"])
        for step, tensor in added:
            if step["class_name"] == "AddLoss":
                model.add_loss(tensor)
            else:
                model.add_metric(tensor, step["config"]["metric_name"])
        return model

    def _name_apart(self, steps: list[dict[str, Any]], taken: list[str]) -> None:
        """Writing `_` for `/` can make two names equal, and a `Lambda` may be traced twice."""
        distinct = {id(step): step for step in steps}.values()
        for step in sorted(distinct, key=lambda step: "/" in step["name"]):
            name = step["name"].replace("/", "_")
            while name in taken:
                name += "_"
            taken.append(name)
            step["name"] = name
            step.get("config", {}).update(
                {"name": name} if "name" in step.get("config", ()) else {}
            )

    def _called(self, number: int, args: list[Any], kwargs: dict[str, Any]) -> Any:
        old = self.described[number]
        if old["kind"] == "code":
            if old["is_operation"] and operations.can_replay(old):
                return operations.replayed(old["graph"], args[0])
            return self.layer(number)(args[0][0] if len(args[0]) == 1 else args[0])
        layer = self.layer(number)
        kwargs = {key: value for key, value in kwargs.items() if value is not None}
        if old.get("ignores_mask") and old["is_masked"]:
            args, kwargs = keras.tree.map_structure(_unmasked, (args, kwargs))
        if isinstance(layer, keras.layers.TextVectorization) and args[0].shape[1:] == (1,):
            # For a column of texts, it promises an axis that its results do not have.
            outputs = layer(*args, **kwargs)
            return keras.layers.Flatten()(outputs) if outputs.ndim > 2 else outputs
        if not isinstance(layer, (keras.layers.RNN, keras.layers.Bidirectional)):
            return layer(*args, **kwargs)
        if isinstance(args[0], (list, tuple)):
            args[0], *states = args[0]
            kwargs.update({"initial_state": states} if states else {})
        if not _is_time_major(old):
            return layer(*args, **kwargs)
        outputs = keras.tree.flatten(layer(keras.ops.swapaxes(args[0], 0, 1), **kwargs))
        first = keras.ops.swapaxes(outputs[0], 0, 1) if layer.return_sequences else outputs[0]
        return [first, *outputs[1:]]


def _input(old: dict[str, Any]) -> Any:
    name = old["name"].replace("/", "_")
    return keras.Input(
        batch_shape=old["shape"], dtype=old["dtype"], sparse=old["sparse"], name=name
    )


def _is_time_major(layer: dict[str, Any]) -> bool:
    config = layer.get("config", {})
    inner = config["layer"].get("config", {}) if isinstance(config.get("layer"), dict) else config
    return bool(inner.get("time_major"))


def _is_more_than_a_layer(step: dict[str, Any]) -> bool:
    return _is_time_major(step) or step.get("class_name") in ADDED or bool(step.get("is_operation"))


def _unmasked(value: Any) -> Any:
    return value * 1 if isinstance(value, keras.KerasTensor) and "float" in value.dtype else value


def _filled(structure: Any, tensors: dict[int, Any]) -> Any:
    if isinstance(structure, dict):
        if "__tensor__" in structure:
            return tensors[structure["__tensor__"]]
        return {key: _filled(value, tensors) for key, value in structure.items()}
    if isinstance(structure, (list, tuple)):
        return type(structure)(_filled(item, tensors) for item in structure)
    return structure


def _count_tensors(structure: Any) -> int:
    return sum(path[-1:] == ("__tensor__",) for path, _ in keras.tree.flatten_with_path(structure))
