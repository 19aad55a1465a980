"""A note on how much of the project still rests on `compat.v1`.

That code works today. It gets no new features, and Keras 3 cannot train beside its Sessions.
"""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from codemods.api.aliases import KERAS, V1, is_tensorflow, plain
from codemods.api.snapshot import TODAY
from codemods.domain.graphs.compat_v1 import in_v1, other_meaning
from codemods.project.project import Module, Project
from codemods.project.queries import summary
from codemods.project.references import Reference, references
from codemods.project.support_code.copies import is_support_file
from codemods.rule import Finding, Note, Rule

rule = Rule("compat-share", __doc__)


@rule.on_module
def share(module: Module) -> Iterator[Finding]:
    project = module.project
    if counts(module)[0] and is_first_resting(module):
        files = [counts(user) for user in users_of_tensorflow(project)]
        resting = [old for old, _ in files if old]
        message = (
            f"{sum(resting)} of {sum(total for _, total in files)} uses of TensorFlow, in "
            f"{len(resting)} of {len(files)} files, rest on compat.v1; leave them, or "
            "port them when you choose, as they work"
        )
        yield Note(old_uses(module)[0].node, message)


@summary
def is_first_resting(module: Module) -> bool:
    """A survey rests on this, which comes out the same for most files when the first changes."""
    return first_resting(module.project) == module.path


@summary
def first_resting(project: Project) -> Path | None:
    return min((m.path for m in users_of_tensorflow(project) if counts(m)[0]), default=None)


def users_of_tensorflow(project: Project) -> list[Module]:
    modules = (m for word in ("tensorflow", "tf", "keras") for m in project.mentioning(word))
    return [module for module in dict.fromkeys(modules) if counts(module)[1]]


@summary
def counts(module: Module) -> tuple[int, int]:
    """How many uses of TensorFlow rest on `compat.v1`, and how many there are."""
    return (0, 0) if is_support_file(module) else (len(old_uses(module)), len(all_uses(module)))


def all_uses(module: Module) -> list[Reference]:
    found = references(module)
    return [r for r in found if is_tensorflow(r.name) and not isinstance(r.node, ast.alias)]


def old_uses(module: Module) -> list[Reference]:
    return [use for use in all_uses(module) if not use.missing and is_only_in_v1(use.name)]


@cache
def is_only_in_v1(name: str) -> bool:
    """Whether no native name means the same. The switches themselves do not count."""
    if not name.startswith(V1) or KERAS.match(name) or ".disable_" in name:
        return False
    old = TODAY.get(in_v1(name))
    if old is None or any(".compat." not in alias for alias in old.names):
        return False
    return not TODAY.has(plain(name)) or other_meaning(plain(name)) is not None
