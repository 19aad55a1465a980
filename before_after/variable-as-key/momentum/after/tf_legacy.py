"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from collections.abc import MutableMapping
from collections.abc import MutableSet
from typing import Any

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def _identity(key):
    return (tf.Variable, id(key)) if isinstance(key, (tf.Variable, keras.Variable)) else key


class VariableDict(MutableMapping[Any, Any]):
    """A dict whose keys may be variables, each equal only to itself."""

    def __init__(self, items=()):
        self._items = {}
        self.update(items)

    def __getitem__(self, key):
        return self._items[_identity(key)][1]

    def __setitem__(self, key, value):
        self._items[_identity(key)] = key, value

    def __delitem__(self, key):
        del self._items[_identity(key)]

    def __iter__(self):
        return (key for key, _ in self._items.values())

    def __len__(self):
        return len(self._items)

    def copy(self):
        return type(self)(self)


class VariableSet(MutableSet[Any]):
    """A set that may hold variables, each equal only to itself."""

    def __init__(self, members=()):
        self._members = {_identity(member): member for member in members}

    def __contains__(self, member):
        return _identity(member) in self._members

    def __iter__(self):
        return iter(self._members.values())

    def __len__(self):
        return len(self._members)

    def add(self, value):
        self._members[_identity(value)] = value

    def discard(self, value):
        self._members.pop(_identity(value), None)

    def update(self, others):
        self._members.update(type(self)(others)._members)

    def union(self, others):
        return self | type(self)(others)

    def intersection(self, others):
        return self & type(self)(others)

    def difference(self, others):
        return self - type(self)(others)
