"""Compiles the model with the old loss and metrics, and an optimizer that steps as before."""

from __future__ import annotations

from typing import Any

import keras

from codemods.convert.inside.anatomy import is_a, layers_in, shape_of
from codemods.convert.inside.failures import Cannot
from codemods.convert.inside.new.objects import Objects
from codemods.convert.inside.store import Store

RENAMED = {
    "kullback_leibler_divergence": "kl_divergence",
    "logcosh": "log_cosh",
    "huber_loss": "huber",
    "cosine": "cosine_similarity",
    "cosine_proximity": "cosine_similarity",
}
OTHER_ARITHMETIC = ("RMSprop", "Adagrad", "Nadam")


def compile_as_before(model: Any, old: dict[str, Any], objects: Objects) -> None:
    losses = [_loss(loss, old["is_masked"], objects) for loss in old["losses"]]

    def metrics(key: str) -> Any:
        groups = zip(old[key], old["losses"], old["names"])
        made = [[_metric(m, loss, name, objects) for m in group] for group, loss, name in groups]
        return by_output(made) if any(made) else None

    def by_output(items: list[Any]) -> Any:
        outputs = getattr(model, "_outputs_struct", None)
        if isinstance(outputs, dict):
            return dict(zip(sorted(outputs), items))
        return items[0] if len(items) == 1 else items

    weights = [1.0 if weight is None else float(weight) for weight in old["loss_weights"]]
    model.compile(
        _optimizer(old["optimizer"], objects, _has_sparse_gradients(model)),
        by_output(losses) if any(losses) else None,
        by_output(weights) if set(weights) != {1.0} else None,
        metrics("metrics"),
        metrics("weighted_metrics"),
    )


def _objective(identifier: Any, home: Any, objects: Objects) -> Any:
    if isinstance(identifier, dict) and identifier["class_name"] != "function":
        return objects.made(identifier["class_name"], identifier["config"], [home])
    name: str = identifier["config"] if isinstance(identifier, dict) else identifier
    found = objects.own(name)
    today = RENAMED.get(name, name)
    found = found or getattr(home, today, None) or getattr(keras.losses, today, None)
    return found or home.get(today)


def _loss(identifier: Any, is_masked: bool, objects: Objects) -> Any:
    loss = identifier and _objective(identifier, keras.losses, objects)
    counted_padding = not objects.old["is_standalone"] and objects.old["release"] < (2, 10)
    if loss and is_masked and counted_padding:
        return objects.support("MeanOverAllSteps")(loss)
    return loss


def _metric(identifier: Any, loss: Any, output: str, objects: Objects) -> Any:
    if isinstance(identifier, dict) and "function" in identifier:
        function = _objective(identifier["function"], keras.metrics, objects)
        metric = keras.metrics.MeanMetricWrapper(function, identifier["name"])
    elif identifier in ("acc", "accuracy"):
        # It went by the loss, and now goes by the shapes alone.
        is_binary = "binary" in str(loss).lower() and objects.old["release"] < (2, 2)
        return keras.metrics.BinaryAccuracy(identifier) if is_binary else identifier
    else:
        metric = _objective(identifier, keras.metrics, objects)
        if isinstance(identifier, str) and not isinstance(metric, keras.Metric):
            metric = keras.metrics.MeanMetricWrapper(metric, identifier)
    if isinstance(metric, keras.Metric) and metric.name.startswith(f"{output}_"):
        metric.name = metric.name[len(output) + 1 :]  # Keras puts it there again.
    return metric


def _has_sparse_gradients(model: Any) -> bool:
    """An `Embedding` that a layer of the project makes is given no penalty here."""
    tables = (layer for layer in layers_in(model) if is_a(layer, "Embedding"))
    return any(table.trainable and not table.embeddings_regularizer for table in tables)


def _optimizer(old: dict[str, Any], objects: Objects, must_sum_rows: bool) -> Any:
    name, config = old["class_name"], dict(old["config"])
    if "lr" in config:
        config["learning_rate"] = config.pop("lr")
    if old["generation"] == 1:
        config.update({"global_clipnorm": config.pop("clipnorm")} if "clipnorm" in config else {})
        config.update({"initial_accumulator_value": 0.0} if name == "Adagrad" else {})
    if name == "Nadam" and "decay" in config:
        config["schedule_decay"] = config.pop("decay")
    is_old = config.get("decay") or (old["generation"] < 3 and name in OTHER_ARITHMETIC)
    is_old = is_old or (must_sum_rows and name in ("Adam", "Adamax", "Adadelta"))
    cls = objects.support(f"Legacy{name}") if is_old else getattr(keras.optimizers, name)
    return objects.made(name, config, cls=cls)


def make_gradients_dense(layers: list[dict[str, Any]], optimizer: dict[str, Any]) -> None:
    """Keras 2 summed the rows of a repeated token before it squared them. So does a penalty."""
    for layer in layers if optimizer["class_name"] != "SGD" else ():
        if layer.get("class_name") == "Embedding" and layer["trainable"]:
            none = {"class_name": "L2", "config": {"l2": 0.0}}
            config = layer["config"]
            config["embeddings_regularizer"] = config.get("embeddings_regularizer") or none


def spare_empty_slots(old: dict[str, Any]) -> None:
    """Those of a large model that was never trained would double its memory, and its file."""
    if not old["iterations"] and not old["slots"]:
        getattr(keras.optimizers, old["class_name"]).build = lambda *_: None


def restore_state(model: Any, old: dict[str, Any], weights: dict[str, Any], store: Store) -> None:
    outer = model.optimizer
    if not outer.built:
        outer.build(model.trainable_variables)
    optimizer = getattr(outer, "inner_optimizer", outer)
    if not is_a(optimizer, old["class_name"]):
        raise Cannot(f"its optimizer was {old['class_name']}, and is {type(optimizer).__name__}")
    optimizer._iterations.assign(old["iterations"])
    rate = old["config"].get("learning_rate", old["config"].get("lr"))
    if isinstance(rate, float) and isinstance(optimizer._learning_rate, keras.Variable):
        optimizer.learning_rate = rate
    if old["product"] is not None and optimizer.built:
        getattr(optimizer, "_product", optimizer._u_product).assign(old["product"])
    for name, files in old["slots"].items():
        slots = getattr(optimizer, name, None) or []
        for weight, file in files.items() if slots else ():
            slot = slots[optimizer._get_variable_index(weights[weight])]
            value = store.get(file)
            # Standalone Keras gives an Adam without amsgrad dummies.
            if slot is not None and shape_of(slot) == value.shape:
                slot.assign(value)
