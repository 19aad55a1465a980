"""Watches `Session.run`."""

from __future__ import annotations

import os
import re
from typing import Any

import tensorflow as tf

from .arrays import numbered
from .frames import is_users, line_that_made, stack
from .graph_rates import GraphRate, ancestors, rate_tensor
from .patching import wrap
from .recorder import Recorder
from .trace import Origin
from .variables import Variable

OPTIMIZER_STATE = re.compile(
    r"/(Adam|Momentum|RMSProp|Adagrad|Adadelta|Ftrl)(_\d+)?$|beta\d_power|^training(_\d+)?/"
)
SETTING_UP = re.compile("InitializeTable.*|LookupTableImport.*|MakeIterator|.*SummaryWriter")
LIBRARY_CALLERS = (
    "saver.py",
    "session_manager.py",
    "backend.py",
    "tensorflow_backend.py",
    "basic_session_run_hooks.py",
    "queue_runner_impl.py",
)


class SessionHooks:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._updates: dict[Any, tuple[Any, Any, list[Any]]] = {}
        """For each operation that trains: its optimizer, its rate and its variables."""
        self._rates: dict[tuple[Any, ...], list[GraphRate]] = {}
        """For each session and its fetches, the rates of the updates that they run."""

    def install(self) -> None:
        wrap(tf.compat.v1.Session.__mro__[1], "run", self._run)
        wrap(tf.compat.v1.train.Optimizer, "apply_gradients", self._applied)

    def _applied(
        self, original: Any, optimizer: Any, grads_and_vars: Any, *args: Any, **kwargs: Any
    ) -> Any:
        pairs = list(grads_and_vars)
        update = original(optimizer, pairs, *args, **kwargs)
        rate = None if tf.executing_eagerly() else rate_tensor(optimizer)
        if rate is not None:
            trained = [variable for gradient, variable in pairs if gradient is not None]
            self._updates[getattr(update, "op", update)] = optimizer, rate, trained
        return update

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
        # A monitored session adds what its hooks want, which may depend on the clock.
        is_monitored = isinstance(fetches, dict) and "caller" in fetches
        own = fetches["caller"] if is_monitored else fetches
        if recorder.is_busy or _is_housekeeping(session, own) or not recorder.is_free:
            return original(session, fetches, feed_dict, *args, **kwargs)
        with recorder.call("run") as is_recorded:
            for rate in self._rates_of(session, own, is_recorded):
                rate.ran(feed_dict or {})
            if not is_recorded:
                return original(session, fetches, feed_dict, *args, **kwargs)
            fed = sorted(feed_dict or {}, key=lambda key: _age(session.graph, key))
            values = recorder.begin("run", "Session.run", tuple(feed_dict[key] for key in fed))
            recorder.meet(self._variables(session))
            result = original(session, fetches, dict(zip(fed, values)), *args, **kwargs)
            outputs = numbered("output", result["caller"] if is_monitored else result)
            tensors = [
                f for f in tf.nest.flatten(own) if isinstance(f, tf.Tensor) and f.dtype != tf.string
            ]
            if recorder.step and len(tensors) == len(outputs):
                recorder.step.lines = {name: self._line(t.op) for name, t in zip(outputs, tensors)}
            if recorder.step:
                recorder.step.fetches = _keys_in(own)
            recorder.end(outputs)
        return result

    def _rates_of(self, session: Any, fetches: Any, may_search: bool) -> list[GraphRate]:
        parts = (getattr(fetch, "op", fetch) for fetch in tf.nest.flatten(fetches))
        operations = [part for part in parts if isinstance(part, tf.Operation)]
        key, planner = (session, *operations), self.recorder.planner
        if may_search and key not in self._rates:
            self._rates[key] = []
            above = ancestors(operations) if self._updates else set()
            for update in (update for update in self._updates if update in above):
                name, (optimizer, tensor, trained) = (session, update), self._updates[update]
                if name not in planner.followed:
                    rate = GraphRate(session, optimizer, tensor, self._variables(session))
                    plan = self.recorder.new_plan()
                    plan.line = self._line(tensor.op) or plan.line
                    planner.follow(name, rate, trained, plan)
                self._rates[key].append(planner.followed[name].rate)
        return self._rates.get(key, [])

    def _variables(self, session: Any) -> list[Variable]:
        return [
            Variable(
                variable, variable.op.name, Origin(line=self._line(variable.op)), session=session
            )
            for variable in session.graph.get_collection(tf.compat.v1.GraphKeys.GLOBAL_VARIABLES)
            if not OPTIMIZER_STATE.search(variable.op.name)
        ]

    def _line(self, operation: Any) -> str:
        return line_that_made(operation, self.recorder.settings.scratch)


def _keys_in(fetches: Any) -> str:
    if isinstance(fetches, dict):
        return "".join(f"{key}({_keys_in(fetches[key])})" for key in sorted(fetches, key=str))
    return "".join(map(_keys_in, fetches)) if isinstance(fetches, (list, tuple)) else ""


def _age(graph: Any, key: Any) -> int:
    """Feeds are matched in the order that their placeholders were made."""
    tensor = graph.as_graph_element(key) if isinstance(key, str) else tf.nest.flatten(key)[0]
    return int(tensor.op._id) if isinstance(tensor, tf.Tensor) else 0


def _is_housekeeping(session: Any, fetches: Any) -> bool:
    files = (frame.f_code.co_filename for frame in stack())
    if any(os.path.basename(file) in LIBRARY_CALLERS and not is_users(file) for file in files):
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
