"""Watches `Session.run`."""

from __future__ import annotations

import os
import re
from typing import Any

import tensorflow as tf

from .arrays import numbered
from .frames import stack
from .patching import wrap
from .recorder import Recorder
from .variables import Variable

OPTIMIZER_STATE = re.compile(
    r"/(Adam|Momentum|RMSProp|Adagrad|Adadelta|Ftrl)(_\d+)?$|beta\d_power|^training(_\d+)?/"
)
SETTING_UP = re.compile("InitializeTable.*|LookupTableImport.*|MakeIterator|.*SummaryWriter")
LIBRARY_CALLERS = ("saver.py", "session_manager.py", "backend.py", "tensorflow_backend.py")


class SessionHooks:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    def install(self) -> None:
        wrap(tf.compat.v1.Session.__mro__[1], "run", self._run)
        wrap(tf.compat.v1.train.Saver, "restore", self._restoring)
        wrap(tf.compat.v2.train.Checkpoint, "restore", self._restoring)

    def _restoring(self, original: Any, saver: Any, *args: Any, **kwargs: Any) -> Any:
        if None not in args:
            self.recorder.weights.has_restored = True
        return original(saver, *args, **kwargs)

    def _run(
        self,
        original: Any,
        session: Any,
        fetches: Any,
        feed_dict: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        recorder = self.recorder
        if recorder.is_busy or _is_housekeeping(session, fetches) or not recorder.is_free:
            return original(session, fetches, feed_dict, *args, **kwargs)
        with recorder.call("run") as is_recorded:
            if not is_recorded:
                return original(session, fetches, feed_dict, *args, **kwargs)
            fed = sorted(feed_dict or {}, key=lambda key: _age(session.graph, key))
            values = recorder.begin("run", "Session.run", tuple(feed_dict[key] for key in fed))
            recorder.meet(_variables(session))
            result = original(session, fetches, dict(zip(fed, values)), *args, **kwargs)
            recorder.end(numbered("output", result))
        return result


def _variables(session: Any) -> list[Variable]:
    variables = session.graph.get_collection(tf.compat.v1.GraphKeys.GLOBAL_VARIABLES)
    named = [(variable, variable.name.partition(":")[0]) for variable in variables]
    return [
        Variable(v, name, session=session) for v, name in named if not OPTIMIZER_STATE.search(name)
    ]


def _age(graph: Any, key: Any) -> int:
    """Feeds are matched in the order that their placeholders were made."""
    tensor = graph.as_graph_element(key) if isinstance(key, str) else tf.nest.flatten(key)[0]
    return int(tensor.op._id) if isinstance(tensor, tf.Tensor) else 0


def _is_housekeeping(session: Any, fetches: Any) -> bool:
    if any(os.path.basename(frame.f_code.co_filename) in LIBRARY_CALLERS for frame in stack()):
        return True
    pending = tf.nest.flatten(fetches)
    if not all(isinstance(fetch, tf.Operation) for fetch in pending):
        return False
    keys = tf.compat.v1.GraphKeys
    kept = (
        session.graph.get_collection(key) for key in (keys.GLOBAL_VARIABLES, keys.LOCAL_VARIABLES)
    )
    initializers = {variable.initializer for variables in kept for variable in variables}
    while pending:
        operation = pending.pop()
        if operation.type == "NoOp":
            pending += operation.control_inputs
        elif operation not in initializers and not SETTING_UP.fullmatch(operation.type):
            return False
    return True
