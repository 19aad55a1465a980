"""Records what the old model computes: its predictions, and one more step of training."""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np
import tensorflow as tf

from codemods.convert.inside.anatomy import is_a, layers_in, weights_of
from codemods.convert.inside.failures import Cannot, cause_of
from codemods.convert.inside.observing import layer_outputs, observed_layers, reset_states
from codemods.convert.inside.old.compilation import optimizer_of, state_of
from codemods.convert.inside.old.description import Describer
from codemods.convert.inside.old.runtime import value_of

JITTER = 1e-6
"""How much a second run is disturbed, to learn what rounding alone can do to the numbers."""
KEPT_UPDATES, MOST_TO_JITTER = 512, 10_000_000
LEAST_LIKELY = 1e-3
"""Standalone Keras capped the cross-entropy of a target that the model held to be impossible."""


def predictions(model: Any, attempts: Iterator[list[Any]], keras: Any) -> list[dict[str, Any]]:
    causes = []
    for batches in attempts:
        try:
            outputs = [_predicted(model, batch) for batch in batches]
        except Exception as error:
            causes.append(cause_of(error))
            continue
        return [_recorded(model, x, out, keras) for x, out in zip(batches, outputs)]
    raise Cannot(f"the old model fails on the inputs ({causes[0]}); pass others with --inputs")


def _predicted(model: Any, batch: Any) -> list[Any]:
    reset_states(model)
    return [np.asarray(output) for output in tf.nest.flatten(model.predict_on_batch(_fed(batch)))]


def _fed(batch: Any) -> Any:
    return tf.nest.map_structure(tf.constant, batch) if tf.executing_eagerly() else batch


def _jittered(array: Any) -> Any:
    if array.dtype.kind != "f" or (array == np.round(array)).all():
        return array
    shift = JITTER * np.random.RandomState(0).standard_normal(array.shape)
    return (array * (1 + shift)).astype(array.dtype)


def _disturbed(model: Any, batch: Any, keras: Any) -> list[Any]:
    """Tokens cannot be jittered, so what they look up is."""
    tables = (layer.embeddings for layer in layers_in(model) if is_a(layer, "Embedding"))
    small = (table for table in tables if table.shape.num_elements() <= MOST_TO_JITTER)
    values = [(table, value_of(table, keras)) for table in small]
    keras.backend.batch_set_value([(table, _jittered(value)) for table, value in values])
    outputs = _predicted(model, tf.nest.map_structure(_jittered, batch))
    keras.backend.batch_set_value(values)
    return outputs


def _recorded(model: Any, batch: Any, outputs: list[Any], keras: Any) -> dict[str, Any]:
    disturbed = _disturbed(model, batch, keras)
    reset_states(model)
    tensors = tf.nest.map_structure(tf.constant, batch)
    with layer_outputs(model) as samples:
        model(tensors, training=False) if tf.executing_eagerly() else model.call(tensors)
    if not tf.executing_eagerly():
        samples = dict(zip(samples, keras.backend.get_session().run(list(samples.values()))))
    layers = observed_layers(model)
    return {
        "inputs": batch,
        "outputs": outputs,
        "disturbed": disturbed,
        "layers": [
            {
                "path": path,
                "name": layers[path].name,
                "class_name": type(layers[path]).__name__,
                "has_weights": bool(weights_of(layers[path])),
                "values": np.asarray(values),
            }
            for path, values in samples.items()
            if not getattr(layers[path], "time_major", False)
        ],
    }


def training(
    model: Any, batch: Any, targets: list[Any], losses: list[Any], describer: Describer, steps: bool
) -> dict[str, Any]:
    """The loss and metrics on one batch, and with `steps`, how that batch moves the weights."""
    keras, causes = describer.keras, []
    outputs = _in_training(model, batch, keras) if steps else _predicted(model, batch)
    for flat in [targets] if targets else _made_up_targets(outputs, losses):
        # Only since 2.2 does an output that has no loss take a target.
        is_taken = [loss or hasattr(model, "compiled_loss") for loss in losses]
        kept = [y for y, taken in zip(flat, is_taken) if taken]
        try:
            y = _as_outputs(model, kept)
            recorded = _step(model, batch, y, describer) if steps else _test(model, batch, y)
            return {"inputs": batch, "targets": flat, **recorded}
        except Exception as error:
            causes.append(cause_of(error))
    raise Cannot(f"no made-up targets suit its loss ({causes[0]}); pass y in --inputs")


def _as_outputs(model: Any, targets: list[Any]) -> Any:
    structure = getattr(model, "_nested_outputs", None)
    if hasattr(structure, "items") and hasattr(model, "compiled_loss"):
        return tf.nest.pack_sequence_as(structure, targets)
    return targets[0] if len(targets) == 1 else targets or None


def _in_training(model: Any, batch: Any, keras: Any) -> list[Any]:
    reset_states(model)
    if tf.executing_eagerly():
        return [output.numpy() for output in tf.nest.flatten(model(_fed(batch), training=True))]
    feeds = dict(zip(model.inputs, tf.nest.flatten(batch)))
    feeds[keras.backend.learning_phase()] = True
    return list(keras.backend.get_session().run(list(model.outputs), feeds))


def _made_up_targets(outputs: list[Any], losses: list[Any]) -> Iterator[list[Any]]:
    names = [str(loss).lower() for loss in losses] + [""] * len(outputs)
    yield [_target(out, name, "sparse" in name) for out, name in zip(outputs, names)]
    classes = [_target(out, name, True) for out, name in zip(outputs, names)]
    yield from (classes, [labels[..., 0] for labels in classes])


def _target(output: Any, loss: str, is_sparse: bool) -> Any:
    """Far from the output, so that the loss has a slope, but where no probability is clipped."""
    random = np.random.RandomState(1)
    is_probability = output.size and output.min() >= 0 and output.max() <= 1
    is_choice = output.ndim > 1 and output.shape[-1] > 1 and np.allclose(output.sum(-1), 1, 0, 1e-3)
    if is_sparse or ("binary" not in loss and (is_choice or "categorical" in loss)):
        is_possible = output >= LEAST_LIKELY if is_choice else True
        classes = (random.random_sample(output.shape) + 2 * is_possible).argmax(-1)[..., None]
        return (classes if is_sparse else classes == np.arange(output.shape[-1])).astype("float32")
    if is_probability or "binary" in loss:
        labels = random.random_sample(output.shape) < 0.5
        is_sure = is_probability & (np.minimum(output, 1 - output) < LEAST_LIKELY)
        return np.where(is_sure, output > 0.5, labels).astype("float32")
    return (output + random.standard_normal(output.shape) * (output.std() + 1)).astype("float32")


def _test(model: Any, batch: Any, targets: Any) -> dict[str, Any]:
    reset_states(model)
    return {"results": _floats(model.test_on_batch(_fed(batch), targets)), "updates": None}


def _floats(results: Any) -> list[float]:
    return [float(np.mean(result)) for result in tf.nest.flatten(results)]


def _step(model: Any, batch: Any, targets: Any, describer: Describer) -> dict[str, Any]:
    keras, optimizer = describer.keras, optimizer_of(model)
    weights = [weight for weight in model.trainable_weights if id(weight) in describer.files]
    state = [(variable, value_of(variable, keras)) for variable in state_of(optimizer)]
    runs: list[list[Any]] = []
    places: dict[int, Any] = {}
    for start in (np.asarray, _jittered):
        starts = [start(describer.store.get(describer.files[id(weight)])) for weight in weights]
        keras.backend.batch_set_value(list(zip(weights, starts)))
        reset_states(model)
        results = _floats(model.train_on_batch(_fed(batch), targets))
        runs.append([results])
        for weight, before in zip(weights, starts):
            moved = (value_of(weight, keras) - before).ravel()
            runs[-1].append(moved[places.setdefault(id(weight), _sampled(moved))])
        keras.backend.batch_set_value(state)
    updates = {
        describer.files[id(weight)]: {"places": places[id(weight)], "moved": a, "disturbed": b}
        for weight, a, b in zip(weights, runs[0][1:], runs[1][1:])
    }
    return {"results": runs[0][0], "disturbed": runs[1][0], "updates": updates}


def _sampled(moved: Any) -> Any:
    """Of the values that moved, since most rows of an embedding do not, and of all."""
    moving = np.flatnonzero(moved)
    everywhere = np.arange(0, moved.size, moved.size // KEPT_UPDATES + 1)
    return np.union1d(moving[:: moving.size // KEPT_UPDATES + 1], everywhere)
