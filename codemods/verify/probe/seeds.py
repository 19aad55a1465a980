"""Gives the program the same Python and NumPy random numbers on every version."""

from __future__ import annotations

import hashlib
import random
import sys
import time
from collections import deque
from contextlib import contextmanager
from functools import partial
from typing import Any, Callable, Iterator

import numpy as np

from .frames import callers, is_support, is_users
from .patching import suspended, wrap

SEED = 20151109
DAY = 24 * 60 * 60
LIBRARIES = ("keras", "tensorflow", "tensorflow_core", "tf_keras")


class Seeds:
    def __init__(self) -> None:
        self.generators = 0
        self.on_seeding: Callable[[Any, bool], None] = lambda *_: None
        """Hears of each seed, and whether Keras draws from the module that gets it."""
        self._made: deque[Any] = deque(maxlen=50)
        self._uses = 0
        self.would_shuffle = False
        self._drawn_from: set[Any] = set()

    def install(self) -> None:
        random.seed(SEED)
        np.random.seed(SEED)
        for module, generator in ((random, random.Random), (np.random, np.random.RandomState)):
            wrap(module, "seed", partial(self._seeded, module))
            for name in ("randint", "shuffle", "normal", "permutation"):
                wrap(module, name, partial(self._kept_apart, module, generator, name))
        wrap(np.random, "default_rng", self._generator)
        vars(np.random)["RandomState"] = _seeded_class(np.random.RandomState, self._generator)

    def digest(self) -> str:
        numpy_state: Any = np.random.get_state()
        state = repr(
            (random.getstate(), list(map(int, numpy_state[1])), numpy_state[2], self.generators)
        )
        return hashlib.sha1(state.encode()).hexdigest()[:12]

    def state(self) -> str:
        """Like `digest`, with the generators that the program has made."""
        states = list(map(_state_of, self._made))
        return self.digest() + hashlib.sha1(repr(states).encode()).hexdigest()[:8]

    def restart(self, number: int) -> None:
        with suspended():
            random.seed(SEED + number)
            np.random.seed((SEED + number) % 2**32)

    def restart_as_if_moved_on(self) -> None:
        """A real `fit` that shuffles leaves the generators in another state for the next."""
        self._uses += 1
        self.restart(int(self.digest(), 16) + self._uses)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        states = random.getstate(), np.random.get_state(), self.generators
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
            self.generators = states[2]

    def _seeded(self, module: Any, original: Any, seed: Any = None, *args: Any, **kw: Any) -> Any:
        seed, self._uses = self._steady(kw.pop("a", seed)), 0
        self.on_seeding((module, repr(seed)), module in self._drawn_from)
        return original(seed, *args, **kw)

    def _generator(self, original: Any, seed: Any = None) -> Any:
        made = original(self._steady(seed))
        if is_users(callers()[-1]):
            self._made.append(made)
        return made

    def _kept_apart(
        self, module: Any, generator: Any, name: str, original: Any, *args: Any, **kwargs: Any
    ) -> Any:
        """Each Keras draws its seeds at other moments, which must not move the program's stream."""
        caller = sys._getframe(2).f_globals.get("__name__", "")
        if name == "shuffle" and is_support(caller):
            self.would_shuffle = True  # In place of Keras, whose shuffling is switched off.
            return None
        is_augmentation = caller.endswith("preprocessing.image")
        if caller.partition(".")[0] in LIBRARIES and not is_augmentation:
            self._drawn_from.update([module] if name == "randint" else [])
            return getattr(generator(SEED), name)(*args, **kwargs)
        return original(*args, **kwargs)

    def _steady(self, seed: Any) -> Any:
        is_clock = isinstance(seed, (int, float)) and abs(seed - time.time()) < DAY
        if seed is None or is_clock:
            self.generators += 1
            return SEED + self.generators
        return seed


def _state_of(generator: Any) -> Any:
    """In a form that every NumPy gives alike."""
    if hasattr(generator, "get_state"):
        _, key, place, *_ = generator.get_state()
        return key[:4].tolist(), int(place)
    return generator.bit_generator.state["state"]


def _seeded_class(original: Any, make: Callable[[Any, Any], Any]) -> Any:
    class StandIn(type):
        def __call__(cls, seed: Any = None) -> Any:
            return make(original, seed)

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, original)

    return StandIn("RandomState", (original,), {"__module__": original.__module__})
