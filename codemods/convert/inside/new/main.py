"""Builds and saves the model, then loads that file as a user would and compares it with the old."""

from __future__ import annotations

import gc
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from keras.src.saving import saving_lib

from codemods.convert.inside import noise
from codemods.convert.inside.anatomy import weights_of
from codemods.convert.inside.building import Building, compile_with
from codemods.convert.inside.failures import Cannot, explained
from codemods.convert.inside.new import compiling, proof, weights
from codemods.convert.inside.new.objects import Objects
from codemods.convert.inside.new.wiring import Builder
from codemods.convert.inside.project_code import ProjectCode, naming_missing_imports
from codemods.convert.inside.store import Store
from codemods.verify.probe.patching import wrap


@naming_missing_imports()
def run(job: dict[str, Any], folder: Path) -> dict[str, Any]:
    _prepare()
    store = Store(folder / "store")
    old, path = store.read(), str(folder / job["name"])
    if not job["trains"]:
        old.pop("training", None)
    elif "training" in old and old["training"]["updates"] is None:
        compiling.spare_empty_slots(old["training"]["optimizer"])
    objects = Objects(ProjectCode(job["root"], job["after"]), job, old)
    places = _save(job, old, objects, store, path)
    keras.backend.clear_session(free_memory=False)
    gc.collect()
    with explained("Keras 3 cannot load the result"):
        model = _load(job, old, objects, path)
    held = weights_of(model)
    paired = {file: held[place] for file, place in places.items()}
    with explained("the converted model fails on the inputs"):
        predicted = proof.predictions(model, old["batches"])
    answer = {
        "runtime": f"TensorFlow {tf.__version__}",
        "notes": list(dict.fromkeys(objects.notes)),
        "support": sorted(objects.supporting),
        "custom": sorted(objects.custom),
        "optimizer": old["optimizer_name"] if "training" in old else "",
        "batches": len(old["batches"]),
        "error": predicted.error,
        "difference": predicted.difference or _other_trainable(model, old, paired),
    }
    if "training" in old and not answer["difference"]:
        try:
            with explained("it fails in training"):
                trained = proof.training(model, old["training"], paired, store)
        except Cannot as why:
            trained = proof.Comparison(0, str(why))
        answer["training"] = "loss" if old["training"]["updates"] is None else "step"
        answer["training_difference"] = trained.difference
    return answer


def _prepare() -> None:
    if not keras.__version__.startswith("3."):
        raise Cannot(f"--python has Keras {keras.__version__}; name one with Keras 3")
    noise.silence(keras.layers)
    wrap(tf.graph_util, "import_graph_def", noise.without_draws)
    for name in ("get_dropout_mask", "get_recurrent_dropout_mask"):
        mixin = next(cls for cls in keras.layers.LSTMCell.__mro__ if name in vars(cls))
        wrap(mixin, name, lambda _, cell, like, *args: keras.ops.ones_like(like))
    # Otherwise Keras holds all the weights once more while it saves, and twice while it loads.
    saving_lib.is_memory_sufficient = lambda model: False


def _save(job: Any, old: Any, objects: Objects, store: Store, path: str) -> dict[str, int]:
    """The place of each old weight among those of the model."""
    training = old.get("training")
    if job["builder"]:
        model = _of_the_project(job, old, objects)
        paired = weights.assign(model, old["weights"], store)
    else:
        model, paired = _rebuilt(old, objects, store)
    if training:
        with explained("its loss or optimizer cannot be carried over; try --keep predictions"):
            if not job["builder"]:
                compiling.compile_as_before(model, training, objects)
            compiling.restore_state(model, training["optimizer"], paired, store)
    with explained("Keras 3 cannot save it"):
        model.save(path) if path.endswith(".keras") else model.save_weights(path)
    places = {id(weight): place for place, weight in enumerate(weights_of(model))}
    return {file: places[id(weight)] for file, weight in paired.items()}


def _rebuilt(old: dict[str, Any], objects: Objects, store: Store) -> tuple[Any, dict[str, Any]]:
    layers = old["layers"]
    if "training" in old:
        compiling.make_gradients_dense(layers, old["training"]["optimizer"])
    builder = Builder(layers, objects)
    model, paired = builder.layer(len(layers) - 1), {}
    _build(model, old)
    for number, layer in builder.made.items():
        if layers[number].get("weights") or layers[number].get("is_custom"):
            paired.update(weights.assign(layer, layers[number]["weights"], store))
    return model, paired


def _of_the_project(job: dict[str, Any], old: dict[str, Any], objects: Objects) -> Any:
    building = Building(objects.project, job, [keras.Model])
    model = building.run(needs_call=False)
    _build(model, old)
    if "training" in old and hasattr(building.checkpoint, old["optimizer_name"]):
        compile_with(model, getattr(building.checkpoint, old["optimizer_name"]))
    if job["name"].endswith(".keras"):
        objects.custom[type(model).__name__] = type(model)
    return model


def _build(model: Any, old: dict[str, Any]) -> None:
    """A layer of the project may make its weights only when it is given real tensors."""
    with explained("the model fails on today's TensorFlow"):
        model(proof.fed(old["batches"][0]["inputs"]), training=False)


def _load(job: dict[str, Any], old: dict[str, Any], objects: Objects, path: str) -> Any:
    if path.endswith(".keras"):
        return keras.saving.load_model(path, objects.custom, safe_mode=True)
    objects.project.forget()
    model = _of_the_project(job, old, objects)
    if "training" in old and not model.optimizer.built:
        model.optimizer.build(model.trainable_variables)
    model.load_weights(path)
    return model


def _other_trainable(model: Any, old: dict[str, Any], paired: dict[str, Any]) -> str | None:
    trained = set(map(id, model.trainable_weights))
    for weight in [w for holder in (old, *old["layers"]) for w in holder.get("weights", ())]:
        if weight["trainable"] != (id(paired[weight["file"]]) in trained):
            was = "trainable" if weight["trainable"] else "frozen"
            return f"{weight['name']} was {was}, and no longer is"
    return None
