"""Positional arguments that would land on another parameter today."""

import ast

from codemods.api.signature import Signature
from codemods.infer.calls import Argument, Call


def shifted_arguments(call: Call, today: Signature) -> dict[str, Argument]:
    """The first such argument and the positional ones after it, by their old names."""
    given = [(name, found) for name, found in call.arguments.items() if found.keyword is None]
    now = dict(enumerate(today.positional))
    # An optimizer's `lr` changed its name and kept its place.
    moved = (i for i, (name, _) in enumerate(given) if name not in (now.get(i), "lr"))
    return dict(given[next(moved, len(given)) :])


def hides_positions(call: Call) -> bool:
    return any(isinstance(argument, ast.Starred) for argument in call.node.args)
