"""Gives TensorFlow's random operations the same results on every version.

Each becomes the stateless operation of its kind, with a seed of ours. So dropout and noise stay on,
and a changed rate or scale shows. Shuffling is switched off.
"""

from __future__ import annotations

import importlib
from collections import Counter
from functools import partial
from typing import Any, Callable
from weakref import WeakKeyDictionary

import tensorflow as tf

from .frames import callers, is_users, stack
from .laws import LAWS, Draw, Draws
from .patching import bound, wrap
from .variables import RECURRENT, is_a, is_library

KINDS = {
    "stateless_random_uniform": "random_uniform stateful_uniform",
    "stateless_random_uniform_int": "random_uniform_int stateful_uniform_int",
    "stateless_random_normal": "random_standard_normal stateful_standard_normal",
    "stateless_truncated_normal": "truncated_normal stateful_truncated_normal",
    "stateless_multinomial": "multinomial",
}
MODULES = ("random_ops", "stateless_random_ops", "stateless_random_ops_v2", "stateful_random_ops")
KEPT_ARGUMENTS = ("shape", "dtype", "minval", "maxval", "logits", "num_samples", "output_dtype")
STARTING, IN_LAYER, DIRECT = 1, 2, 3


class Noise:
    def __init__(self, layers: list[Any], jitter: bool) -> None:
        self.layers = layers
        """The layers that are being called."""
        self.draws = Draws()
        self.would_shuffle = False
        self._other_starts = jitter << 20
        """A second replay draws other starting values, which shows the numbers that are drawn."""
        self._reused: dict[tuple[Any, ...], list[int]] = {}
        self._starts_at: dict[Any, dict[Any, int]] = {}
        self._repeats = False
        self.shuffles: set[str] = set()
        """How the program itself has called `Dataset.shuffle`."""
        self._eager: Counter[Any] = Counter()
        self._graphs: WeakKeyDictionary[Any, Counter[Any]] = WeakKeyDictionary()

    def install(self) -> None:
        modules = {name: _generated(name) for name in MODULES}
        for kind, others in KINDS.items():
            draw = self._drawing(getattr(modules["stateless_random_ops"], kind), kind)
            for module in modules.values():
                for name in (kind, *others.split()):
                    wrap(module, name, draw)
                    wrap(module, f"{name}_v2", draw)
        wrap(modules["random_ops"], "random_shuffle", self._unshuffled_tensor)
        queues = _generated("data_flow_ops")
        in_order = partial(self._unshuffled_queue, queues.fifo_queue_v2)
        wrap(queues, "random_shuffle_queue_v2", in_order)
        for dataset in (tf.compat.v2.data.Dataset, tf.compat.v1.data.Dataset):
            wrap(dataset, "shuffle", self._unshuffled_dataset)
        seeds = importlib.import_module("tensorflow.python.framework.random_seed")
        wrap(seeds, "get_seed", lambda original, op_seed: (IN_LAYER, DIRECT))

    def seeded(self, seed: Any, is_keras_source: bool) -> None:
        """A seed that is given again repeats the starting values, if Keras draws from there."""
        starts = {key: count for key, count in self._eager.items() if key[0] == STARTING}
        earlier = self._starts_at.setdefault(seed, starts)
        if is_keras_source and earlier != starts:
            self._repeats = True
            for key in starts:
                self._eager[key] = earlier.get(key, 0)

    def digest(self) -> str:
        return str(sum(count for key, count in self._eager.items() if key[0] == DIRECT))

    def _unshuffled_tensor(self, original: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
        self.would_shuffle = True
        return tf.identity(value)

    def _unshuffled_queue(self, in_order: Any, original: Any, *args: Any, **kwargs: Any) -> Any:
        self.would_shuffle = True
        kept = {k: v for k, v in kwargs.items() if k not in ("min_after_dequeue", "seed", "seed2")}
        return in_order(*args, **kept)

    def _unshuffled_dataset(self, original: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
        self.would_shuffle = True
        original(dataset, *args, **kwargs)  # Wrong arguments must still raise.
        call = bound(original, dataset, *args, **kwargs)
        if call and is_users(callers()[-1]):
            self.shuffles.add(_shuffling(dataset, call.arguments))
        return dataset

    def _drawing(self, stateless: Any, kind: str) -> Callable[..., Any]:
        def draw(original: Any, *args: Any, **kwargs: Any) -> Any:
            call = bound(original, *args, **kwargs)
            if call is None:
                return original(*args, **kwargs)
            given = {k: v for k, v in call.arguments.items() if k in KEPT_ARGUMENTS}
            sizes = _known_sizes(given.get("shape"))
            numbers = self._seed(kind, sizes)
            initializer = _initializer() if numbers[0] % 4 == STARTING else None
            if original.__name__.startswith("stateless") and _has_default_seed(initializer):
                numbers = self._reused.setdefault((initializer, kind, sizes), numbers)
            if is_a(initializer, "Orthogonal"):
                self.draws.add_orthogonal(sizes)
            elif kind in LAWS and sizes:
                dtype = given.get("dtype", tf.float32)
                is_unique = numbers[0] != IN_LAYER and not self._repeats
                self.draws.add(Draw(stateless, LAWS[kind], dtype, tuple(numbers), is_unique), sizes)
            seed = tf.constant(numbers, tf.int64)
            is_mask = numbers[0] == IN_LAYER and "shape" in given
            if not (is_mask and any(map(_loops_over_time, self.layers))):
                return stateless(seed=seed, **given)
            # Versions draw a recurrent layer's masks for one time step, or for all at once.
            shape = given.pop("shape")
            return tf.broadcast_to(stateless(shape=shape[-1:], seed=seed, **given), shape)

        return draw

    def _seed(self, kind: str, sizes: tuple[int, ...]) -> list[int]:
        """Layers are traced more or less often, so only draws outside them can be counted."""
        codes = [frame.f_code for frame in stack()]
        if any("initializers" in c.co_filename or "init_ops" in c.co_filename for c in codes):
            purpose, counts = STARTING, self._eager
        elif self.layers or any("dropout" in code.co_name for code in codes):
            return [IN_LAYER, 0]
        elif tf.executing_eagerly():
            purpose, counts = DIRECT, self._eager
        else:
            graph = tf.compat.v1.get_default_graph()
            purpose, counts = DIRECT, self._graphs.setdefault(graph, Counter())
            sizes = () if graph.building_function else sizes
        counts[purpose, kind, sizes] += 1
        offset = self._other_starts if purpose == STARTING else 0
        return [purpose + 4 * sum(sizes), counts[purpose, kind, sizes] + offset]


def _shuffling(dataset: Any, given: dict[str, Any]) -> str:
    size = tf.get_static_value(tf.convert_to_tensor(given["buffer_size"]))
    shape = tf.nest.flatten(tf.compat.v1.data.get_output_shapes(dataset))[0]
    often = "once" if given.get("reshuffle_each_iteration") is False else "at each pass"
    return f"{size} elements of rank {shape.rank}, {often}"


def _initializer() -> Any:
    """The library's initializer that is drawing, if one is."""
    holders = (frame.f_locals.get("self") for frame in stack())
    return next((h for h in holders if is_a(h, "Initializer") and is_library(h)), None)


def _has_default_seed(initializer: Any) -> bool:
    """Since Keras 2.10, such an initializer draws the same numbers at every call."""
    return getattr(initializer, "_init_seed", getattr(initializer, "seed", 0)) is None


def _known_sizes(shape: Any) -> tuple[int, ...]:
    known = None if shape is None else tf.get_static_value(tf.convert_to_tensor(shape))
    return () if known is None else tuple(known.tolist())


def _generated(name: str) -> Any:
    try:
        return importlib.import_module(f"tensorflow.python.ops.gen_{name}")
    except ImportError:
        return None


def _loops_over_time(layer: Any) -> bool:
    return is_a(layer, *RECURRENT, "TimeDistributed")
