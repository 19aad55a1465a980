"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from collections.abc import Iterable
from typing import Any

import keras


def plain_variables(nested: Iterable[Any]) -> list[Any]:
    """The items as a list, with the `tf.Variable` that it wraps in place of each Keras variable."""

    def plain(item: Any) -> Any:
        if isinstance(item, (list, tuple)):
            return tuple(map(plain, item))
        return item.value if isinstance(item, keras.Variable) else item

    return list(map(plain, nested))
