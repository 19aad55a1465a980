"""Starts the probe in a process, and hooks each library once the program has imported it."""

from __future__ import annotations

import atexit
import importlib
import importlib.util
import json
import os
import sys
from functools import partial
from typing import Any, Callable

from .clock import speed_up
from .patching import ImportWatcher, wrap
from .settings import VARIABLE, Settings


def start() -> None:
    settings = Settings(**json.loads(os.environ[VARIABLE]))
    if settings.jitter:
        speed_up()
    if importlib.util.find_spec("numpy"):
        ImportWatcher({"tensorflow", "keras", "tf_keras"}, Probe(settings).importing)


class Probe:
    def __init__(self, settings: Settings) -> None:
        from .marks import Marks
        from .seeds import Seeds
        from .trace import Trace

        self.settings, self.seeds = settings, Seeds()
        self.seeds.install()
        self.marks = Marks(Trace(settings.trace))
        self.marks.install()
        self.depth = 0
        self.hooked: set[type] = set()
        self.eager: Any = None
        self.has_layers = False

    def importing(self, load: Callable[[], None], package: str) -> None:
        """TensorFlow and Keras import each other, and are whole only when the outer one is."""
        self.depth += 1
        try:
            with self.seeds.set_aside():
                load()
                if self.depth == 1 and "tensorflow" in sys.modules:
                    self._hook()
        finally:
            self.depth -= 1

    def _hook(self) -> None:
        tf = sys.modules["tensorflow"]
        if self.eager is None:
            self._hook_tensorflow(tf)
        libraries = [sys.modules.get("keras"), sys.modules.get("tf_keras")]
        if tuple(map(int, tf.__version__.split(".")[:2])) < (2, 6):
            libraries.insert(0, tf.keras)
        for keras in filter(None, libraries):
            self._hook_keras(keras)

    def _hook_tensorflow(self, tf: Any) -> None:
        from .eager import EagerHooks
        from .printing import PrintHooks
        from .recorder import Recorder
        from .sessions import SessionHooks
        from .statistics import Statistics
        from .threads import Threads

        recorder = Recorder(self.settings, self.seeds)
        recorder.whole_run.add_facts(tensorflow=tf.__version__)
        self.marks.if_compared = recorder.if_compared
        self.eager = EagerHooks(recorder)
        statistics = Statistics(recorder.whole_run, self.settings.recording)
        for hooks in (recorder.noise, self.eager, SessionHooks(recorder), statistics):
            hooks.install()
        if recorder.is_thorough:
            Threads(lambda: recorder.is_busy).install()
            PrintHooks(recorder).install()
            self.seeds.on_seeding = recorder.noise.seeded
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=recorder.forked)
        wrap(os, "_exit", partial(_exiting, recorder))
        if self.settings.eager:
            tf.config.experimental_run_functions_eagerly(True)
        atexit.register(recorder.finish)

    def _hook_keras(self, keras: Any) -> None:
        from .fitting import FitHooks
        from .races import order_updates

        if keras.models.Model in self.hooked:
            return
        self.hooked.add(keras.models.Model)
        recorder = self.eager.recorder
        if hasattr(keras, "__version__"):
            self._note_version(keras.__version__)
            wrap(keras.layers.Layer, "__init__", partial(self._layer_made, keras.__version__))
        if hasattr(keras.backend, "tensorflow_backend"):
            order_updates(keras)
            wrap(keras.initializers.Orthogonal, "__call__", recorder.noise.draws.drawing_orthogonal)
        self.eager.install_in_optimizers(keras.optimizers)
        for layer_class in _with_graph_twin(keras.layers.Layer):
            self.eager.install_in(layer_class, getattr(keras.metrics, "Metric", None))
        for model_class in _with_graph_twin(keras.models.Model):
            FitHooks(recorder, keras).install_in(model_class)

    def _note_version(self, version: str) -> None:
        if not self.has_layers:
            self.eager.recorder.whole_run.add_facts(keras=version)

    def _layer_made(self, version: str, original: Any, *args: Any, **kwargs: Any) -> None:
        """A library may load another Keras for itself. The program's is that of its first layer."""
        self._note_version(version)
        self.has_layers = True
        original(*args, **kwargs)


def _exiting(recorder: Any, original: Any, status: int) -> None:
    """A process of `multiprocessing` ends so, and skips `atexit`."""
    try:
        recorder.finish()
    finally:
        original(status)


def _with_graph_twin(cls: type) -> list[type]:
    """With eager execution off, Keras 2 swaps in a class of the same name from another module."""
    try:
        return [cls, getattr(importlib.import_module(f"{cls.__module__}_v1"), cls.__name__)]
    except ImportError:
        return [cls]
