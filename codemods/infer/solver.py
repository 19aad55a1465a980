"""`infer`: follows an expression back, step by step, to everything that it may be.

What it ends on is an origin: a literal, a container, a function or class, an instance, a library's
name, an operation, or a call to a library or a part of its result. Where the trail ends short of
one, an `Unknown` says why.
"""

import ast
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

from codemods.infer.observed import observed
from codemods.infer.values import Reason, Unknown, Value, Values
from codemods.project.queries import RUNNING
from codemods.syntax.tree import N, kept_on_node, module_of

# Past these limits a value counts as unknown, which keeps the analysis linear in practice.
MAX_NESTING, MAX_STEPS, MIN_STEPS, MAX_SIDE_STEPS = 48, 360, 60, 40
MAX_SEARCH_STEPS = 4000
MAX_CONTEXTS = 12
"""Nested helpers multiply the ways to reach a node. Past this many, the rest are merged."""

S = TypeVar("S")
T = TypeVar("T")
Step = Callable[[Value, Any], list[Value]]
"""Gives what a value may be, one step back. Among those, the value itself marks an origin."""
STEPS: dict[type, Step] = {}
Shortcut = Callable[[N], list[ast.AST] | None]
SHORTCUTS: dict[type, Shortcut[Any]] = {}


def step(*kinds: type[ast.AST]) -> Callable[[Step], Step]:
    """Register how to step back from these kinds of node. Any other kind is an origin."""

    def register(function: Step) -> Step:
        STEPS.update(dict.fromkeys(kinds, function))
        return function

    return register


def shortcut(kind: type[N]) -> Callable[[Shortcut[N]], Shortcut[N]]:
    """Register where two steps back lead, for the nodes where their own scope's syntax tells."""

    def register(function: Shortcut[N]) -> Shortcut[N]:
        SHORTCUTS[kind] = kept_on_node(function)
        return function

    return register


def infer(expression: Value | ast.AST) -> Values:
    if not isinstance(expression, Value):
        node, frame = expression, None
    elif expression.reason:
        return Values([expression])
    else:
        node, frame = expression.node, expression.frame
    if type(node) not in STEPS:
        return Values([Value(node, frame)])
    running, key = RUNNING[-1], (node, frame) if frame else node
    if not running.depth:
        running.asked.append(node)
        running.file = module_of(node)
    found: Values | None = running.origins.get(key)
    if found is None:
        start = Value(node, frame)
        found = bounded(key, _origins, start, Values([Unknown(start, Reason.BUDGET)]))
    return found


def bounded(key: Hashable, work: Callable[[S], T], subject: S, given_up: T) -> T:
    """Work something out once. `given_up` is the answer past the limits, and to itself."""
    running = RUNNING[-1]
    known: dict[Hashable, T] = running.origins
    if key in known:
        return known[key]
    depth = running.depth
    if not depth:
        # Fewer go to what only serves another query, and to a file whose trails keep running out.
        allowance = MAX_STEPS // 3 if running.hops else MAX_STEPS
        allowance = max(allowance >> running.exhausted[running.file] // 2, MIN_STEPS)
        running.steps_left = running.allowance = allowance
    elif depth > MAX_NESTING or running.steps_left <= 0:
        return given_up
    steps_before = running.steps_left
    known[key] = given_up
    running.depth = depth + 1
    try:
        found = known[key] = work(subject)
    finally:
        running.depth = depth
    if running.steps_left <= 0:
        running.exhausted[running.file] += not depth
        if steps_before <= running.allowance // 2:
            del known[key]  # Asked on its own, it may well be followed to the end.
    return found


def glance(expression: Value) -> Values:
    """Like `infer`, for a side question that must leave steps for the main one."""
    running = RUNNING[-1]
    spared = max(running.steps_left - MAX_SIDE_STEPS, 0) if running.depth else 0
    running.steps_left -= spared
    try:
        return infer(expression)
    finally:
        running.steps_left += spared


def take_step() -> bool:
    """Charge one step to the question that is being answered. False if it has none left."""
    running = RUNNING[-1]
    running.steps_left -= 1
    running.steps_taken += 1
    return running.steps_left > 0 or not running.depth


def _origins(start: Value) -> Values:
    """They come in the order of the source, whichever of them were known before."""
    running = RUNNING[-1]
    known = running.origins
    seen: set[Hashable] = {(start.node, start.frame) if start.frame else start.node}
    stack: list[Value | tuple[Value, ...]] = [start]
    ends: dict[Hashable, Value] = {}
    contexts: dict[ast.AST, int] = {}
    while stack:
        value = stack.pop()
        if isinstance(value, tuple):
            for end in value:
                key: Hashable = (end.node, end.frame) if end.frame else end.node
                if type(end) is Unknown or key not in ends:
                    ends[key] = end
            continue
        running.steps_taken += 1
        running.steps_left -= 1
        if running.steps_left <= 0:
            stack.append((Unknown(value, Reason.BUDGET),))
            continue
        kind = type(value.node)
        if kind in SHORTCUTS and (ahead := SHORTCUTS[kind](value.node)):
            running.steps_left -= len(ahead) - (type(ahead[0]) is ast.arg)
            earlier = [Value(node, value.frame) for node in ahead]
        else:
            earlier = STEPS[kind](value, value.node)
        for source in reversed(earlier):
            if source is value or type(source) is Unknown:
                stack.append((source,))
                continue
            key = node = source.node
            if source.frame and (key := (node, source.frame)) not in seen:
                count = contexts[node] = contexts.get(node, 0) + 1
                if count > MAX_CONTEXTS:
                    source, key = Value(node), node
            if key in seen:
                continue
            seen.add(key)
            if type(node) not in STEPS:
                stack.append((source,))
            else:
                answer = known.get(key)
                stack.append(source if answer is None or _ran_out(answer) else answer)
    found = ends.values() or [Unknown(start, Reason.UNMODELLED)]
    is_watched = module_of(start.node).project.observed
    return Values([*found, *observed(start.node)] if is_watched else found)


def _ran_out(answer: Values) -> bool:
    return Unknown in map(type, answer) and Reason.BUDGET in answer.unknown


def search(start: Value, parts: Callable[[Value], Iterable[Value]]) -> Iterator[Value]:
    """The origins of a value, then the origins of the `parts` of each, and so on."""
    seen, stack, visits = set(), [start], Counter[ast.AST]()
    running = RUNNING[-1]
    last_step = running.steps_taken + MAX_SEARCH_STEPS
    while stack:
        if running.steps_taken > last_step:
            yield Unknown(start, Reason.BUDGET)
            return
        for found in infer(stack.pop()):
            if found in seen:
                continue
            seen.add(found)
            visits[found.node] += 1
            if found.frame and visits[found.node] > MAX_CONTEXTS:
                stack.append(Value(found.node))
                continue
            yield found
            stack += parts(found)


def sources(value: Value) -> list[Value]:
    """One step back. It is empty where the value is an origin."""
    back = None if isinstance(value, Unknown) else STEPS.get(type(value.node))
    return [source for source in back(value, value.node) if source is not value] if back else []
