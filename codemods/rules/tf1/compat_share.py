"""A note on how much of the project still rests on `compat.v1`.

That code works today. It gets no new features, and Keras 3 cannot train beside its Sessions.
"""

import ast
from collections.abc import Iterator
from functools import cache

from codemods.api.aliases import KERAS, V1, is_tensorflow, plain
from codemods.api.snapshot import TODAY
from codemods.domain.graphs.compat_v1 import in_v1, other_meaning
from codemods.project.project import Module, Project
from codemods.project.queries import query
from codemods.project.references import Reference, references
from codemods.project.support_code.marks import is_support_module
from codemods.rule import Finding, Note, Rule

rule = Rule("compat-share", __doc__)


@rule.on_module
def share(module: Module) -> Iterator[Finding]:
    if (old := old_uses(module)) and resting_on_v1(module.project)[:1] == [module]:
        modules, resting = users_of_tensorflow(module.project), resting_on_v1(module.project)
        count = sum(len(old_uses(other)) for other in resting)
        total = sum(len(all_uses(other)) for other in modules)
        message = (
            f"{count} of {total} uses of TensorFlow, in {len(resting)} of {len(modules)} "
            "files, rest on compat.v1; they work, and can be ported when you choose"
        )
        yield Note(old[0].node, message)


@query
def resting_on_v1(project: Project) -> list[Module]:
    return list(filter(old_uses, users_of_tensorflow(project)))


@query
def users_of_tensorflow(project: Project) -> list[Module]:
    modules = {m for word in ("tensorflow", "tf", "keras") for m in project.mentioning(word)}
    users = (m for m in modules if all_uses(m) and not is_support_module(m.source))
    return sorted(users, key=lambda module: module.path)


@query
def all_uses(module: Module) -> list[Reference]:
    found = references(module)
    return [r for r in found if is_tensorflow(r.name) and not isinstance(r.node, ast.alias)]


@query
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
