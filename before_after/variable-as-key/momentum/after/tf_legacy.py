"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from collections.abc import Iterable
from collections.abc import Iterator
from collections.abc import MutableMapping
from collections.abc import MutableSet
from typing import Any

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def _identity(key: Any) -> Any:
    return (tf.Variable, id(key)) if isinstance(key, (tf.Variable, keras.Variable)) else key


class VariableDict(MutableMapping[Any, Any]):
    """A dict whose keys may be variables, each equal only to itself."""

    def __init__(self, items: Any = ()) -> None:
        self._items: dict[Any, tuple[Any, Any]] = {}
        self.update(items)

    def __getitem__(self, key: Any) -> Any:
        return self._items[_identity(key)][1]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._items[_identity(key)] = key, value

    def __delitem__(self, key: Any) -> None:
        del self._items[_identity(key)]

    def __iter__(self) -> Iterator[Any]:
        return (key for key, _ in self._items.values())

    def __len__(self) -> int:
        return len(self._items)

    def copy(self) -> Any:
        return type(self)(self)


class VariableSet(MutableSet[Any]):
    """A set that may hold variables, each equal only to itself."""

    def __init__(self, members: Iterable[Any] = ()) -> None:
        self._members = {_identity(member): member for member in members}

    def __contains__(self, member: Any) -> bool:
        return _identity(member) in self._members

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members.values())

    def __len__(self) -> int:
        return len(self._members)

    def add(self, value: Any) -> None:
        self._members[_identity(value)] = value

    def discard(self, value: Any) -> None:
        self._members.pop(_identity(value), None)

    def update(self, others: Iterable[Any]) -> None:
        self._members.update(type(self)(others)._members)

    def union(self, others: Iterable[Any]) -> Any:
        return self | type(self)(others)

    def intersection(self, others: Iterable[Any]) -> Any:
        return self & type(self)(others)

    def difference(self, others: Iterable[Any]) -> Any:
        return self - type(self)(others)
