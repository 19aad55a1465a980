"""Puts a function of ours round one of a library's."""

from __future__ import annotations

import functools
import importlib.util
import inspect
import sys
from contextlib import contextmanager, suppress
from typing import Any, Callable, Iterator

_SUSPENSIONS: list[None] = []


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """Make `owner.name(...)` call `around(original, ...)`, if there is such a name."""
    original = getattr(owner, name, None)
    if (
        owner is None
        or original is None
        or getattr(original, "tfmod_wraps", None) == (around, name)
    ):
        return

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return original(*args, **kwargs) if _SUSPENSIONS else around(original, *args, **kwargs)

    # AutoGraph leaves alone a function that has its mark.
    vars(wrapper).update(tfmod_wraps=(around, name), autograph_info__=None)
    # Keras reads arguments with `getfullargspec`, which does not look through `functools.wraps`.
    with suppress(TypeError, ValueError):
        vars(wrapper)["__signature__"] = inspect.signature(original)
    setattr(owner, name, wrapper)


@contextmanager
def suspended() -> Iterator[None]:
    """Let the libraries be as they really are, in every thread."""
    _SUSPENSIONS.append(None)
    try:
        yield
    finally:
        _SUSPENSIONS.pop()


def bound(function: Callable[..., Any], *args: Any, **kwargs: Any) -> inspect.BoundArguments | None:
    """The arguments by name, or None where the function is about to refuse them."""
    try:
        return inspect.signature(function).bind(*args, **kwargs)
    except TypeError:
        return None


class ImportWatcher:
    """Runs the import of some packages through `around(load, name)`."""

    def __init__(self, names: set[str], around: Callable[[Callable[[], None], str], None]) -> None:
        self.names, self.around = set(names), around
        for name in sorted(names & set(sys.modules)):
            around(lambda: None, name)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.names:
            return None
        self.names.remove(name)
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.names.add(name)
        if spec and spec.loader:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: self.around(lambda: load(module), name)
        return spec
