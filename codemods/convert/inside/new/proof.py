"""Runs the converted model on the old side's inputs, and compares."""

from __future__ import annotations

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from codemods.convert.inside.anatomy import layers_in
from codemods.convert.inside.observing import layer_outputs, reset_states
from codemods.convert.inside.store import Store

RTOL, LAYER_RTOL, LOSS_RTOL, UPDATE_RTOL, HALF_RTOL = 1e-4, 1e-3, 1e-3, 5e-3, 2e-2
ATOL = 1e-6
NOISE_MARGIN = 10
"""How many times the old side's own response to rounding a difference may be."""


class Comparison(NamedTuple):
    error: float
    """The largest difference, as a share of the largest value."""
    difference: str | None = None


def error_of(got: Any, want: Any) -> float:
    got = np.asarray(got)
    if got.shape != want.shape:
        return float("inf")
    if want.dtype.kind == "O":
        texts = [text.decode() if isinstance(text, bytes) else text for text in got.ravel()]
        return 0.0 if texts == list(want.ravel()) else float("inf")
    got, want = got.astype("float64"), want.astype("float64")
    is_finite = np.isfinite(want)
    if (np.isfinite(got) != is_finite).any():
        return float("inf")
    largest = np.abs(want[is_finite]).max(initial=0)
    return float(
        np.abs(got[is_finite] - want[is_finite]).max(initial=0) / max(largest, ATOL / RTOL)
    )


def fed(batch: Any) -> Any:
    return tf.nest.map_structure(tf.constant, batch)


def _least_tolerance(model: Any) -> float:
    return HALF_RTOL * any("float16" in layer.compute_dtype for layer in layers_in(model))


def predictions(model: Any, batches: list[dict[str, Any]]) -> Comparison:
    worst, least = 0.0, _least_tolerance(model)
    for number, batch in enumerate(batches):
        reset_states(model)
        outputs = keras.tree.flatten(model.predict_on_batch(fed(batch["inputs"])))
        if len(outputs) != len(batch["outputs"]):
            return Comparison(float("inf"), f"it has {len(outputs)} outputs, not as many as before")
        error = max(map(error_of, outputs, batch["outputs"]))
        noise = NOISE_MARGIN * max(map(error_of, batch["disturbed"], batch["outputs"]))
        noise = noise if np.isfinite(noise) else 0
        worst, layers = max(worst, error), _layer_errors(model, batch)
        where = " on padded inputs" if number == 2 else ""
        if error > max(RTOL, least, min(noise, LAYER_RTOL), min(noise / NOISE_MARGIN, HALF_RTOL)):
            first = next((text for _, off, text in layers if off > RTOL), None)
            since = f"; the first layer that differs is {first}" if first else ""
            return Comparison(worst, f"its predictions differ by {error:.2g}{where}{since}")
        # Made-up inputs can drive every output to 0 or 1, whatever comes before.
        for layer, off, text in layers if not where else ():
            if layer["has_weights"] and off > max(LAYER_RTOL, least, noise):
                return Comparison(worst, f"its predictions agree here, but not layer {text}")
    return Comparison(worst)


def _layer_errors(model: Any, batch: dict[str, Any]) -> list[tuple[dict[str, Any], float, str]]:
    reset_states(model)
    with layer_outputs(model) as samples:
        model(fed(batch["inputs"]), training=False)
    errors = []
    for layer in batch["layers"]:
        sample = samples.get(layer["path"])
        if sample is not None and sample.shape == layer["values"].shape:
            error = error_of(sample, layer["values"])
            errors.append(
                (layer, error, f"{layer['name']} ({layer['class_name']}), by {error:.2g}")
            )
    return errors


def training(model: Any, old: dict[str, Any], weights: dict[str, Any], store: Store) -> Comparison:
    reset_states(model)
    targets, outputs = old["targets"], getattr(model, "_outputs_struct", None)
    if isinstance(outputs, dict):
        targets = dict(zip(sorted(outputs), targets))
    elif len(targets) == 1:
        targets = targets[0]
    step = model.test_on_batch if old["updates"] is None else model.train_on_batch
    batch = fed(old["inputs"]), targets if any(old["losses"]) else None
    results = step(*batch, return_dict=True)
    least, loss = _least_tolerance(model), old["results"][0]
    noise = NOISE_MARGIN * np.abs(np.subtract(old["results"], old.get("disturbed", old["results"])))
    margins = max(LOSS_RTOL, least) * np.abs(old["results"]) + noise + 10 * ATOL
    if not abs(results["loss"] - loss) <= margins[0]:
        return Comparison(0, f"its loss is {results['loss']:.6g}, and was {loss:.6g}")
    for name, value in results.items():
        is_known = (np.abs(np.mean(value) - np.array(old["results"])) <= margins).any()
        if not is_known and not name.endswith("loss") and np.isfinite(value).all():
            return Comparison(0, f"its metric {name} is {np.mean(value):.6g}, which it was not")
    worst = 0.0
    for file, update in (old["updates"] or {}).items():
        weight, places = weights[file], update["places"]
        before = store.get(file).ravel()[places]
        off = np.linalg.norm(weight.numpy().ravel()[places] - before - update["moved"])
        size = np.linalg.norm(update["moved"])
        rounding = NOISE_MARGIN * np.linalg.norm(update["disturbed"] - update["moved"])
        rounding += 2 * np.finfo(before.dtype).eps * np.linalg.norm(before) + 1e-9
        error = float(max(off - rounding, 0) / max(size, rounding))
        worst = max(worst, error)
        if not error <= max(UPDATE_RTOL, 10 * least) and not _is_cancelled(weight, model, *batch):
            return Comparison(worst, f"the next update of {weight.path} differs by {error:.2g}")
    return Comparison(worst)


def _is_cancelled(weight: Any, model: Any, x: Any, y: Any) -> bool:
    """A bias before a normalization has only rounding for a gradient, and Adam scales that up."""
    if weight.ndim > 1:
        return False
    with tf.GradientTape() as tape:
        loss = model.compute_loss(x, y, model(x, training=True))
    weights = model.trainable_weights
    pairs = zip(weights, tape.gradient(loss, weights))
    sizes = {id(w): np.abs(tf.convert_to_tensor(g)).max() for w, g in pairs if g is not None}
    return bool(0 < sizes.get(id(weight), 0) < RTOL * max(sizes.values()))
