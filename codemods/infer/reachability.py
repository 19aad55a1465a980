"""Whether a value is made from one of some kind, where that is asked of each link of long chains.

Every origin that a search meets is settled for later searches too. Those in a loop stand or fall
together, so this is the path-based search for strongly connected components.
"""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from codemods.infer.solver import MAX_CONTEXTS, MAX_SEARCH_STEPS, infer
from codemods.infer.values import Test, Value
from codemods.project.queries import current_query


def leads_to(goal: Test, start: Value, parts: Callable[[Value], Iterable[Value]]) -> bool:
    """Whether `search(start, parts)` gives something that passes the test."""
    running, visits = current_query(), Counter[ast.AST]()
    settled: dict[Value, bool] = running.memo.setdefault((leads_to, goal), {})
    last_step = running.steps_taken + MAX_SEARCH_STEPS

    def origins(values: Iterable[Value]) -> Iterator[Value]:
        for found in (found for value in values for found in infer(value)):
            visits[found.node] += found not in settled and found not in open_at
            is_merged = found.frame and visits[found.node] > MAX_CONTEXTS
            yield from infer(found.node) if is_merged else [found]

    open_at: dict[Value, int] = {}
    roots: list[int] = []
    path = [(-1, origins([start]))]
    while path and running.steps_taken <= last_step:
        place, rest = path[-1]
        found = next(rest, None)
        if found is None:
            path.pop()
            if roots and roots[-1] == place:
                roots.pop()
                settled.update((open_at.popitem()[0], False) for _ in range(place, len(open_at)))
        elif found in open_at:
            while roots[-1] > open_at[found]:
                roots.pop()
        elif settled[found] if found in settled else goal(found):
            settled.update(dict.fromkeys([*open_at, found], True))
            return True
        elif found not in settled:
            roots.append(open_at.setdefault(found, len(open_at)))
            path.append((roots[-1], origins(parts(found))))
    return False
