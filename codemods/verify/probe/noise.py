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

from .frames import stack
from .patching import bound, wrap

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
    def __init__(self, layers: list[Any]) -> None:
        self.layers = layers
        """The layers that are being called."""
        self.drawn: set[tuple[int, ...]] = set()
        """The shapes drawn so far. A weight of any other shape does not start at random."""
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
        wrap(modules["random_ops"], "random_shuffle", _unshuffled_tensor)
        queues = _generated("data_flow_ops")
        wrap(queues, "random_shuffle_queue_v2", partial(_unshuffled_queue, queues.fifo_queue_v2))
        for dataset in (tf.compat.v2.data.Dataset, tf.compat.v1.data.Dataset):
            wrap(dataset, "shuffle", _unshuffled_dataset)
        seeds = importlib.import_module("tensorflow.python.framework.random_seed")
        wrap(seeds, "get_seed", lambda original, op_seed: (IN_LAYER, DIRECT))

    def digest(self) -> str:
        return str(sum(count for key, count in self._eager.items() if key[0] == DIRECT))

    def _drawing(self, stateless: Any, kind: str) -> Callable[..., Any]:
        def draw(original: Any, *args: Any, **kwargs: Any) -> Any:
            call = bound(original, *args, **kwargs)
            if call is None:
                return original(*args, **kwargs)
            given = {k: v for k, v in call.arguments.items() if k in KEPT_ARGUMENTS}
            sizes = _known_sizes(given.get("shape"))
            self.drawn.add(sizes)
            numbers = self._seed(kind, sizes)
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
        return [purpose + 4 * sum(sizes), counts[purpose, kind, sizes]]


def _known_sizes(shape: Any) -> tuple[int, ...]:
    known = None if shape is None else tf.get_static_value(tf.convert_to_tensor(shape))
    return () if known is None else tuple(known.tolist())


def _generated(name: str) -> Any:
    try:
        return importlib.import_module(f"tensorflow.python.ops.gen_{name}")
    except ImportError:
        return None


def _loops_over_time(layer: Any) -> bool:
    return any(cls.__name__ in ("RNN", "TimeDistributed") for cls in type(layer).__mro__)


def _unshuffled_tensor(original: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
    return tf.identity(value)


def _unshuffled_queue(in_order: Any, original: Any, *args: Any, **kwargs: Any) -> Any:
    kept = {k: v for k, v in kwargs.items() if k not in ("min_after_dequeue", "seed", "seed2")}
    return in_order(*args, **kept)


def _unshuffled_dataset(original: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    original(dataset, *args, **kwargs)  # Wrong arguments must still raise.
    return dataset
