"""Gets a model from the project's code: what an expression gives, or loads the old file into."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager
from typing import Any, Iterator

import tensorflow as tf

from codemods.convert.inside.anatomy import is_a, is_layer
from codemods.convert.inside.failures import Cannot, explained
from codemods.convert.inside.project_code import ProjectCode
from codemods.verify.probe.patching import wrap


class _Enough(BaseException):
    """Ends the project's code, whatever that catches."""


class _Status:
    def __getattr__(self, name: str) -> Any:
        return lambda *_: self


class Building:
    """The code runs with its loads left out, and only until it has come to the old file."""

    def __init__(self, project: ProjectCode, job: dict[str, Any], classes: list[Any]) -> None:
        self.project, self.job, self.classes = project, job, classes
        self.checkpoint: Any = None
        """The `tf.train.Checkpoint` that holds the model."""
        self.model: Any = None
        self._calls: dict[int, Any] = {}

    @property
    def called_with(self) -> Any:
        return self._calls.get(id(self.model))

    def run(self, needs_call: bool) -> Any:
        """With `needs_call`, a model that has no weights yet is followed to its first call."""
        file, expression = self.job["builder"]
        sys.argv[:], self._needs_call = [file], needs_call
        failing = explained(f"{expression} of {file} fails on TensorFlow {tf.__version__}")
        with failing, self._watching():
            given = self.project.value(file, expression)
            if self.model is None:
                self._take(given() if callable(given) and not is_layer(given) else given)
            self._stop_if_ready()
            self.project.run_statements_on(file, self.model)
        if not is_a(self.model, "Model"):
            kind = type(self.model).__name__
            raise Cannot(f"{expression} of {file} gives a {kind}, not a model")
        return self.model

    def _take(self, holder: Any) -> None:
        if self.model is None:
            self.checkpoint = holder if isinstance(holder, tf.train.Checkpoint) else None
            part = self.job["part"] or ""
            self.model = getattr(holder, part, holder) if self.checkpoint else holder

    def _stop_if_ready(self) -> None:
        if not self._needs_call or getattr(self.model, "built", True):
            raise _Enough

    def _load(self, _: Any, holder: Any, *args: Any, **kwargs: Any) -> Any:
        path = str(next(iter([*args, *kwargs.values()]), "")).rstrip("/\\")
        if os.path.basename(path) == os.path.basename(self.job["path"]):
            self._take(holder)
            self._stop_if_ready()
        return _Status()

    def _call(self, method: Any, model: Any, *args: Any, **kwargs: Any) -> Any:
        self._calls.setdefault(id(model), next(iter([*args, *kwargs.values()]), None))
        if model is self.model:
            raise _Enough
        return method(model, *args, **kwargs)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        hooks: list[Any] = [(tf.train.Checkpoint, name, self._load) for name in ("restore", "read")]
        hooks += [(cls, "load_weights", self._load) for cls in self.classes]
        if self._needs_call:
            hooks += [(tf.keras.Model, name, self._call) for name in ("__call__", "build")]
        originals = [(cls, name, getattr(cls, name, None)) for cls, name, _ in hooks]
        for hook in hooks:
            wrap(*hook)
        try:
            yield
        except _Enough:
            pass
        finally:
            for cls, name, original in originals:
                setattr(cls, name, original)


def compile_with(model: Any, optimizer: Any) -> None:
    """For a model that a loop of the project's trains. Any loss shows how the optimizer steps."""
    if getattr(model, "optimizer", None) is not optimizer:
        model.compile(optimizer, "mean_squared_error")
