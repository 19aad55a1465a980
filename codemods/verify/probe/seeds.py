"""Gives the program the same Python and NumPy random numbers on every version."""

from __future__ import annotations

import hashlib
import random
import sys
import time
from contextlib import contextmanager
from typing import Any, Callable, Iterator

import numpy as np

from .patching import wrap

SEED = 20151109
DAY = 24 * 60 * 60
LIBRARIES = ("keras", "tensorflow", "tensorflow_core", "tf_keras")


class Seeds:
    def __init__(self) -> None:
        self.generators = 0

    def install(self) -> None:
        random.seed(SEED)
        np.random.seed(SEED)
        for module, generator in ((random, random.Random), (np.random, np.random.RandomState)):
            wrap(module, "seed", self._seeding)
            for name in ("randint", "shuffle", "normal", "permutation"):
                wrap(module, name, _kept_apart(generator, name))
        wrap(np.random, "default_rng", self._seeding)
        vars(np.random)["RandomState"] = _seeded_class(np.random.RandomState, self._steady)

    def digest(self) -> str:
        numpy_state: Any = np.random.get_state()
        state = repr(
            (random.getstate(), list(map(int, numpy_state[1])), numpy_state[2], self.generators)
        )
        return hashlib.sha1(state.encode()).hexdigest()[:12]

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        states = random.getstate(), np.random.get_state(), self.generators
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
            self.generators = states[2]

    def _seeding(self, original: Any, seed: Any = None, *args: Any, **kwargs: Any) -> Any:
        return original(self._steady(kwargs.pop("a", seed)), *args, **kwargs)

    def _steady(self, seed: Any) -> Any:
        is_clock = isinstance(seed, (int, float)) and abs(seed - time.time()) < DAY
        if seed is None or is_clock:
            self.generators += 1
            return SEED + self.generators
        return seed


def _kept_apart(generator: Any, name: str) -> Callable[..., Any]:
    """Each Keras draws its own seeds at other moments, which must not move the program's stream."""

    def draw(original: Any, *args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(2).f_globals.get("__name__", "")
        is_augmentation = caller.endswith("preprocessing.image")
        if caller.partition(".")[0] in LIBRARIES and not is_augmentation:
            return getattr(generator(SEED), name)(*args, **kwargs)
        return original(*args, **kwargs)

    return draw


def _seeded_class(original: Any, steady: Callable[[Any], Any]) -> Any:
    class StandIn(type):
        def __call__(cls, seed: Any = None) -> Any:
            return original(steady(seed))

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, original)

    return StandIn("RandomState", (original,), {"__module__": original.__module__})
