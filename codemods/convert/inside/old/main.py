"""Loads the file, and leaves a description of the model and what it computes in the store."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tensorflow as tf

from codemods.convert.inside.anatomy import is_graph, weights_of
from codemods.convert.inside.failures import Cannot, explained
from codemods.convert.inside.old import checkpoints, compilation, inputs, running, runtime
from codemods.convert.inside.old.description import Describer
from codemods.convert.inside.old.loading import Loader
from codemods.convert.inside.project_code import ProjectCode, naming_missing_imports
from codemods.convert.inside.store import Store

MOST_TO_TRAIN = 25_000_000
"""Numbers in a model whose next step is compared. A step holds several copies of them."""


@naming_missing_imports()
def run(job: dict[str, Any], folder: Path) -> dict[str, Any]:
    runtime.prepare()
    store = Store(folder / "store")
    loader = Loader(job, ProjectCode(job["root"], job["before"]), folder)
    model = loader.load()
    keras, notes = loader.keras, loader.notes
    _refuse_another_judge(job, keras)
    targets: list[Any] = []
    if job["inputs"]:
        with explained("--inputs cannot be read"):
            batch, targets = inputs.given(job["inputs"], model)
    attempts = iter([[batch]]) if job["inputs"] else inputs.attempts(model, loader.called_with)
    batches = running.predictions(model, attempts, keras)
    describer = Describer(keras, store, model)
    described: dict[str, Any] = {
        "release": runtime.RELEASE,
        "is_standalone": runtime.is_standalone(keras),
        "objects": loader.sources,
        "batches": batches,
        "optimizer_name": loader.place.optimizer,
        "layers": describer.layers,
    }
    if job["builder"]:
        described["weights"] = describer.weights(model)
    else:
        describer.layer(_called(model, batches[0]["inputs"], keras))
    if job["trains"] and compilation.optimizer_of(model) and model.trainable_weights:
        # The last batch is the padded one, if there is any.
        batch = batches[-1 if len(batches) > 2 else 0]["inputs"]
        try:
            described["training"] = _training(model, batch, targets, describer)
        except Cannot as why:
            notes.append(f"It comes without its loss and optimizer: {why}.")
    store.write(described)
    name = f"Keras {keras.__version__} on " if described["is_standalone"] else ""
    return {
        "runtime": f"{name}TensorFlow {tf.__version__}",
        "notes": notes,
        "part": loader.place.part,
    }


def _called(model: Any, batch: Any, keras: Any) -> runtime.Node:
    def symbolic(array: Any) -> Any:
        return keras.layers.Input(array.shape[1:], dtype=tf.as_dtype(array.dtype).name)

    needs_inputs = is_graph(model) and not model.inputs
    return runtime.Node(model, (symbolic(batch),) if needs_inputs else (), {}, None, [])


def _training(model: Any, batch: Any, targets: list[Any], describer: Describer) -> dict[str, Any]:
    optimizer = compilation.optimizer_of(model)
    if not compilation.kind_of(optimizer):
        raise Cannot(f"{type(optimizer).__name__} is not an optimizer of Keras")
    with explained("they cannot be read"):
        size = sum(weight.shape.num_elements() or 0 for weight in weights_of(model))
        if size <= MOST_TO_TRAIN:
            checkpoints.make_slots(model)
        objectives = compilation.described_objectives(model)
        described = {**objectives, "optimizer": compilation.described_optimizer(model, describer)}
        losses, steps = objectives["losses"], size <= MOST_TO_TRAIN
        return {**described, **running.training(model, batch, targets, losses, describer, steps)}


def _refuse_another_judge(job: dict[str, Any], keras: Any) -> None:
    """Later versions load these layers without an error, and compute something else."""
    written_by = tuple(job["release"] or runtime.RELEASE)
    changed = {
        "bilinear": job["is_standalone"] and not runtime.is_standalone(keras),
        "MultiHeadAttention": (written_by < (2, 10)) != (runtime.RELEASE < (2, 10))
        and "mask_zero" in job["named"],
    }
    for word, differs in changed.items():
        if differs and word in job["named"]:
            raise Cannot(
                f"its {word} layers compute other numbers on TensorFlow {tf.__version__} "
                "than where it was written; leave out --legacy-python, or name an older one"
            )
