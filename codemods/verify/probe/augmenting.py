"""Keras's `Random*` image layers: switched off in the program, and sampled apart from it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
import tensorflow as tf

from .frames import stack
from .patching import suspended, wrap
from .recorder import Recorder
from .trace import Array, Feed
from .variables import class_behind

AUGMENTING = ("factor", "height_factor", "width_factor", "mode", "fill_mode")
CALLS, IMAGES, SIDE = 16, 16, 16
TRAITS = ("change", "brightness", "contrast", "height", "width", "shift down", "shift right")


class Augmentations:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._sampled: dict[str, None] = {}

    def switch_off(self, layer: Any) -> None:
        """Call this from the layer's constructor."""
        kind, planner = type(layer).__name__, self.recorder.planner
        self.recorder.trace.add_gap(f"{kind} layers were switched off, and only sampled")
        wrap(type(layer), "call", self._called)
        planner.augmentations.add(kind)
        for name, value in _arguments_of(layer).items():
            planner.note(f"{kind}'s {name}", value)

    def _called(self, original: Any, layer: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Set for `call` alone: Keras 3 would hand an argument of `__call__` on to later layers."""
        config = {k: v for k, v in layer.get_config().items() if k not in ("name", "seed")}
        key = f"{type(layer).__name__} {config}"
        if key not in self._sampled and self.recorder.is_thorough:
            self._sampled[key] = None
            self.recorder.at_end.append(lambda: self._sample(layer))
        return original(layer, inputs, training=False)

    def _sample(self, layer: Any) -> None:
        with suppress(Exception), suspended(), self.recorder.seeds.set_aside():
            twin = type(layer).from_config({**layer.get_config(), "name": "twin", "seed": None})
            image = _image(max([SIDE, *(2 * getattr(layer, n, 0) for n in ("height", "width"))]))
            batch = tf.constant(np.repeat(image[None], IMAGES, 0))
            traits = [_traits(image, twin(batch, training=True).numpy()) for _ in range(CALLS)]
            trace = self.recorder.trace
            name = f"what {type(layer).__name__} does to an image"
            trace.add_feed(Feed(name, 0, [trace.store(np.array(traits))], traits=list(TRAITS)))


def is_augmentation(layer: Any) -> bool:
    """Each version draws these layers' flips and shifts in its own way."""
    own = class_behind(layer)
    return own.__name__.startswith("Random") and "preprocessing" in own.__module__


def _arguments_of(layer: Any) -> dict[str, Any]:
    """Those given to the constructor in progress, since each version stores them in its own way."""
    given = [frame.f_locals for frame in stack() if frame.f_locals.get("self") is layer]
    named = {name: value for names in given for name, value in names.items()}
    return {n: named[n] for n in AUGMENTING if isinstance(named.get(n), (int, float, str))}


def _image(side: int) -> Array:
    """A blot off the centre, on a slope, far from black and white."""
    down, right = np.mgrid[:side, :side] / side
    blot = np.exp(-30 * ((down - 0.3) ** 2 + (right - 0.35) ** 2))
    return (np.repeat((90 + 50 * blot + 20 * down + 10 * right)[..., None], 3, -1)).astype(
        "float32"
    )


def _traits(image: Array, changed: Array) -> list[float]:
    """Means over one batch, since some layers draw once for all of it."""
    count, height, width, _ = changed.shape
    grey = changed.mean(-1).astype("float64")
    peaks = np.unravel_index(grey.reshape(count, -1).argmax(1), (height, width))
    change = np.abs(changed - image).mean() if changed.shape[1:] == image.shape else 0.0
    shifts = peaks[0].mean() / height, peaks[1].mean() / width
    return [change, grey.mean(), grey.std((1, 2)).mean(), height, width, *shifts]
