"""Gives the function of a stored `Lambda` its globals back, and reads other Pythons' bytecode."""

from __future__ import annotations

import builtins
import importlib
import marshal
from contextlib import suppress
from pathlib import PureWindowsPath
from types import FunctionType
from typing import Any

import numpy as np
import tensorflow as tf

from codemods.convert.inside.old.bytecode import marshalled, unmarshalled
from codemods.convert.inside.old.interpreter import function_of
from codemods.convert.inside.old.runtime import keras_modules
from codemods.convert.inside.project_code import ProjectCode
from codemods.verify.probe.patching import wrap


def install(project: ProjectCode, objects: dict[str, Any], keras: Any) -> None:
    usual = {"tf": tf, "K": keras.backend, "np": np, "keras": keras, "backend": keras.backend}
    usual["layers"] = keras.layers

    def load(
        _: Any, stored: Any, defaults: Any = None, closure: Any = None, globs: Any = None
    ) -> Any:
        if isinstance(stored, (tuple, list)):
            stored, defaults, closure = stored
        code = unmarshalled(marshalled(stored))
        written_in = PureWindowsPath(code.file).name
        files = [file for file in project.sources if PureWindowsPath(file).name == written_in]
        names = _Globals(__builtins__=builtins, __name__="stored")
        names.sources = project, objects, files, usual
        defaults, closure = tuple(defaults or ()), closure or ()
        if not code.is_native:
            return function_of(code, names, defaults, [[value] for value in closure])
        cells = tuple(map(_cell, closure))
        return FunctionType(marshal.loads(marshalled(stored)), names, None, defaults or None, cells)

    for module in keras_modules():
        if "func_load" in vars(module):
            wrap(module, "func_load", load)
    # A `.keras` file of Keras 2 asks for this before it loads a lambda.
    with suppress(AttributeError):
        keras.__internal__.enable_unsafe_deserialization()


class _Globals(dict):  # type: ignore[type-arg]
    """Looks in `custom_objects`, then in the file that the function came from."""

    sources: tuple[ProjectCode, dict[str, Any], list[str], dict[str, Any]]

    def __missing__(self, name: str) -> Any:
        project, objects, files, usual = self.sources
        if hasattr(builtins, name):
            raise KeyError(name)
        places = [place[:2] for place in objects.get(name, ()) if place[2]]
        places += [[file, name] for file in files]
        places += [] if name in usual else [place[:2] for place in objects.get(name, ())]
        for file, expression in places:
            with suppress(Exception):
                return project.value(file, expression)
        if name in usual:
            return usual[name]
        with suppress(AttributeError):
            return getattr(usual["layers"], name)
        if name in ("math", "numpy", "tensorflow"):
            return importlib.import_module(name)
        raise NameError(f"a Lambda reads {name}; convert it in the project that defines that")


def _cell(value: Any) -> Any:
    closure: Any = (lambda: value).__closure__
    return closure[0]
