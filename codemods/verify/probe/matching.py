"""Pairs the things of two runs by the best evidence that they share."""

from __future__ import annotations

from typing import Any, Callable, Sequence, TypeVar

from .trace import Weight

T = TypeVar("T")


def paired(
    new: Sequence[T], old: Sequence[T], keys: Sequence[Callable[[T], Any]]
) -> dict[int, int]:
    """Places in `new`, with their places in `old`.

    Each key in turn pairs, in order, those still unpaired. A key of None pairs nothing.
    """
    pairs: dict[int, int] = {}
    for key in keys:
        waiting: dict[Any, list[int]] = {}
        for place in sorted(set(range(len(old))) - set(pairs.values())):
            waiting.setdefault(key(old[place]), []).append(place)
        waiting.pop(None, None)
        for place, item in enumerate(new):
            if place not in pairs and waiting.get(key(item)):
                pairs[place] = waiting[key(item)].pop(0)
    return pairs


def paired_weights(new: Sequence[Weight], old: Sequence[Weight], given: set[str]) -> dict[int, int]:
    """A wrong pair can only make two programs look different, never the same.

    Weights that start with the same `given` value belong together, and so do their layers.
    """
    by_value = paired(new, old, [lambda w: w.start if w.start in given else None])
    partners = {id(new[a].layer): old[b].layer.name for a, b in by_value.items()}
    new_layers = {id(weight.layer) for weight in new}
    step = new[0].step if new else 0

    def with_shape(key: Callable[[Weight], Any], now: bool) -> Callable[[Weight], Any]:
        return lambda w: (key(w), *w.shape) if key(w) and (w.step <= step or not now) else None

    def in_paired_layer(weight: Weight) -> Any:
        is_new = id(weight.layer) in new_layers
        name = partners.get(id(weight.layer)) if is_new else weight.layer.name
        return name and (name, weight.name)

    keys: list[Callable[[Weight], Any]] = [
        lambda w: w.start in given and w.start,
        in_paired_layer,
        lambda w: w.layer.is_named and (w.layer.name, w.name),
        lambda w: w.layer.role and (w.layer.role, w.layer.kind, w.name),
        lambda w: not w.layer.kind and w.name,
        lambda w: (w.layer.kind, w.name),
        lambda w: w.name.rpartition("/")[2],
        lambda w: (w.trainable,),
        lambda w: True,
    ]
    return paired(new, old, [with_shape(key, now) for now in (True, False) for key in keys])
