"""How Keras 2 cut its data into epochs."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf


class EpochsOf(keras.utils.PyDataset):
    """Takes `steps` batches for each epoch, starting afresh every time."""

    def __init__(self, batches: Any, steps: int | None, shuffle: bool = True) -> None:
        super().__init__()
        self.batches, self.steps, self.shuffle = batches, steps, shuffle
        self._pick()

    def _pick(self) -> None:
        self._order = list(range(len(self.batches)))
        if self.shuffle:
            random.shuffle(self._order)

    def __len__(self) -> int:
        return int(self.steps or len(self.batches))

    def __getitem__(self, index: int) -> Any:
        return self.batches[self._order[index % len(self._order)]]

    def on_epoch_end(self) -> None:
        self.batches.on_epoch_end()
        self._pick()


class ExactEpochs(EpochsOf):
    """Draws a new order for each epoch, and passes on only the ends of epochs that did begin."""

    def __init__(self, batches: Any, steps: int | None = None, shuffle: bool = True) -> None:
        super().__init__(batches, steps, shuffle)
        self._has_begun = False

    def on_epoch_begin(self) -> None:
        self._has_begun = True

    def on_epoch_end(self) -> None:
        if self._has_begun:
            super().on_epoch_end()
        self._has_begun = False


def endless(sequence: Any, shuffle: bool = True) -> Iterator[Any]:
    """A `Sequence`'s batches over and over, so that each epoch goes on where the last stopped."""
    while True:
        order = list(range(len(sequence)))
        if shuffle:
            random.shuffle(order)
        for index in order:
            yield _as_batch(sequence[index])
        sequence.on_epoch_end()


def shuffled_rows(x: Any, validation_split: float = 0.0) -> Any:
    """A new order for the rows that are trained on. Those that `fit` holds out stay at the end."""
    count = keras.tree.flatten(x)[0].shape[0]
    trained = int(count * (1.0 - (validation_split or 0.0)))
    rows = list(range(trained))
    random.shuffle(rows)
    return np.array([*rows, *range(trained, count)])


def take_rows(data: Any, rows: Any) -> Any:
    """These rows of an array, a tensor or a table, or of each in a list or dict."""
    if isinstance(data, dict):
        return {name: take_rows(part, rows) for name, part in data.items()}
    if isinstance(data, list | tuple):
        return type(data)(take_rows(part, rows) for part in data)
    if data is None:
        return data
    return tf.gather(data, rows) if tf.is_tensor(data) else getattr(data, "iloc", data)[rows]


class EndlessBatches(keras.utils.PyDataset):
    """Batches of arrays over and over, so that each epoch goes on where the last one stopped."""

    num_batches = None

    def __init__(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        batch_size: int | None = None,
        shuffle: bool = True,
    ) -> None:
        super().__init__()
        self.x, self.y, self.sample_weight, self.shuffle = x, y, sample_weight, shuffle
        self._rows = np.arange(keras.tree.flatten(x)[0].shape[0])
        self.batch_size = batch_size or len(self._rows)

    def __getitem__(self, index: int) -> Any:
        start = index % -(-len(self._rows) // self.batch_size) * self.batch_size
        if self.shuffle and start == 0:
            self._rows = shuffled_rows(self.x)
        data = keras.utils.pack_x_y_sample_weight([self.x], self.y, self.sample_weight)
        (x,), *rest = take_rows(data, self._rows[start : start + self.batch_size])
        return _as_batch((x, *rest))


def dataset_of(generator: Any, any_size: bool = False, prefetch: bool = True) -> Any:
    """A generator as a dataset, whose next pass goes on from its last one.

    With `any_size`, lengths and image sizes may differ from those in the first two batches.
    """
    stream = map(_as_batch, generator)
    first = list(itertools.islice(stream, 2))
    batches = itertools.chain(first, stream)
    specs = keras.tree.map_structure(lambda *parts: _spec_of(parts, any_size), *first)
    dataset = tf.data.Dataset.from_generator(lambda: batches, output_signature=specs)
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = prefetch
    return dataset.with_options(options)


def dataset_of_epochs(batches: Any, any_size: bool = False, prefetch: bool = True) -> Any:
    """As `dataset_of`, but it also takes a `Sequence`, which each pass goes through once."""
    stream = dataset_of(batches, any_size, prefetch)
    if not isinstance(batches, keras.utils.PyDataset):
        return stream

    def one_epoch() -> Iterator[Any]:
        batches.on_epoch_begin()
        for index in range(len(batches)):
            batch = _as_batch(batches[index])
            if index == len(batches) - 1:
                batches.on_epoch_end()  # Keras asks for no more, so this could not come later.
            yield batch

    dataset = tf.data.Dataset.from_generator(one_epoch, output_signature=stream.element_spec)
    counted = dataset.apply(tf.data.experimental.assert_cardinality(len(batches)))
    return counted.with_options(stream.options())


def _as_batch(batch: Any) -> Any:
    """Tuples for lists, arrays of Keras's float type for floats, and no None for sample weights."""

    def converted(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: converted(inner) for name, inner in part.items()}
        if isinstance(part, list | tuple) and not np.isscalar(keras.tree.flatten(part)[0]):
            return tuple(map(converted, part))
        if tf.is_tensor(part):
            return part
        array = np.array(part.toarray() if hasattr(part, "toarray") else part)
        return array.astype(keras.config.floatx()) if array.dtype.kind == "f" else array

    parts = batch if isinstance(batch, list | tuple) else [batch]
    return tuple(converted(p) for p in parts if any(v is not None for v in keras.tree.flatten(p)))


def _spec_of(parts: Any, any_size: bool) -> Any:
    """The last axis of a sequence or an image holds features, and one of size 1 holds a label."""
    shapes = [part.shape for part in parts]
    shape = [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*shapes, strict=True)]
    is_last_kept = len(shape) > 2 or shape[-1] == 1
    for axis in range(max(len(shape) - is_last_kept, 1) if any_size else 1):
        shape[axis] = None
    spec = tf.type_spec_from_value(parts[0])
    return type(spec)(shape, spec.dtype)
