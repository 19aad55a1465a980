"""Standalone Keras up to 2.3, which was its own library and differed from `tf.keras`."""

import ast

from codemods.api.aliases import KERAS
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, must_be
from codemods.project.era import era_of, version
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import references
from codemods.syntax.tree import module_of


def is_standalone(node: ast.AST) -> bool:
    """Whether the code is known to be for Keras 2.3 or earlier, imported as `keras`."""
    era = era_of(node)
    is_early = era.keras < (2, 4) if era.keras else era.is_tf1
    return is_early and not imports_tf_keras(module_of(node))


def is_standalone_before(node: ast.AST, release: str) -> bool:
    """Whether the code may be for a standalone Keras older than this one."""
    return is_standalone(node) and (era_of(node).keras or (0, 0)) < version(release)


def has_two_shapes(call: Call) -> bool:
    """Whether `Input` gets both `shape` and `batch_shape`, which only standalone Keras allowed."""
    given = (call.argument(name) for name in ("shape", "batch_shape"))
    return call.calls("keras.Input") and all(one and must_be(one, Kind.SEQUENCE) for one in given)


@memoized
def imports_tf_keras(module: Module) -> bool:
    names = [reference.name for reference in references(module) if KERAS.match(reference.name)]
    # Fixes bring in `tf.keras` for the names that only it still has.
    return bool(names) and all(name.startswith("tensorflow.") for name in names)
