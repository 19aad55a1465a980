"""Python's control flow on tensors."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def with_autograph(function: Callable[..., Any]) -> Any:
    """Lets `if`, `while` and `for` work on tensors, as Keras 2 did in layers and losses."""
    autograph = tf.__internal__.autograph
    return autograph.tf_convert(function, autograph.control_status_ctx())
