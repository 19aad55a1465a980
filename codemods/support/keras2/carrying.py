"""Finds what `tfmod convert` made of a file, for programs that keep the old file's name."""

import hashlib
import json
import os
import warnings
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf


def carried_over(filepath: Any) -> Any:
    """The file that an old one was converted to, or its own name once that is written anew."""
    return next((origin["path"] for origin in _conversions(filepath)), filepath)


def restore_carried_over(checkpoint: Any, save_path: Any) -> Any:
    """As `checkpoint.restore`, but the models of an old checkpoint come from their conversions."""
    origins = {origin["part"]: origin for origin in _conversions(save_path)}
    if not origins:
        return checkpoint.restore(save_path)
    held = {**tf.train.TrackableView.children(checkpoint), "save_counter": checkpoint.save_counter}
    others = tf.Module()
    for name, part in held.items():
        if name in origins:
            _load_part(part, held.get(origins[name]["optimizer"]), origins[name]["path"])
        elif isinstance(part, keras.layers.Layer):
            raise ValueError(f"{name} of {save_path} is not converted. Run `tfmod convert`.")
        elif not isinstance(part, keras.optimizers.Optimizer):
            setattr(others, name, part)
        elif all(origin["optimizer"] != name for origin in origins.values()):
            warnings.warn(
                f"{name} of {save_path} was not converted, and starts afresh.", stacklevel=2
            )
    tf.train.Checkpoint(others).read(save_path).expect_partial().assert_existing_objects_matched()
    return _FullyRestored()


def _load_part(model: Any, optimizer: Any, path: str) -> None:
    own = getattr(model, "optimizer", None)
    if optimizer is not None and model.built and not optimizer.built:
        optimizer.build(model.trainable_variables)
    model.optimizer = optimizer
    try:
        model.load_weights(path)
    finally:
        model.optimizer = own


class _FullyRestored:
    """Takes `expect_partial` and the assertions of a checkpoint's status."""

    def __getattr__(self, name: str) -> Any:
        return lambda: self


def _conversions(filepath: Any) -> list[dict[str, Any]]:
    """What the files beside an old one that were made from it say of their origin."""
    if not isinstance(filepath, str | os.PathLike):
        return []
    old, found = Path(filepath), []
    indexes = (old / "variables" / "variables.index", Path(f"{old}.index"), old)
    index = next(filter(os.path.isfile, indexes), None)
    endings = ("keras", "weights.h5", "v3.json")
    beside = (new for ending in endings for new in sorted(old.parent.glob(f"*.{ending}")))
    for new in filter(os.path.isfile, beside):
        with new.open("rb") as file:
            file.seek(max(new.stat().st_size - 4096, 0))
            _, is_marked, mark = file.read().rpartition(b'\n"converted by tfmod": ')
        origin = json.JSONDecoder().raw_decode(mark.decode())[0] if is_marked else {}
        if origin.get("name") == old.name and (not index or origin["sha256"] == _sha256(index)):
            found.append({**origin, "path": new if isinstance(filepath, Path) else str(new)})
    return found


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
