"""A file cannot get the support code that it imports, so the program stops.

`tf_legacy.py` is missing or lacks a definition, the import fails in one of the ways in which the
file is loaded, or a module of the same name may be found first. `fix` puts back what is missing,
and corrects the import. A staged file whose support module git does not track is reported too.
"""

from collections.abc import Iterator
from pathlib import Path

from codemods.edits import provide_support, retarget_import
from codemods.project.project import Module
from codemods.project.support_code.homes import namesakes
from codemods.project.support_code.imports import (
    SupportImport,
    asked_by_strangers,
    home_of,
    support_imports,
)
from codemods.project.support_code.library import library, undefined_in
from codemods.rule import Finding, Fix, Rule

rule = Rule("support-import", __doc__)


@rule.on_module
def imports(module: Module) -> Iterator[Finding]:
    for found in support_imports(module):
        if found.obstacle:
            yield misdirected(found)
        elif found.home:
            yield from incomplete(found, found.home.path, "")
            for other in namesakes(found.home, module):
                yield from incomplete(found, other, ", which this import may find first,")


def misdirected(found: SupportImport) -> Finding:
    alias, name = found.alias, found.member or ""
    is_plain = bool(alias.asname) or "." not in alias.name
    can_fix = is_plain and name != "*" and found.names <= library().keys()
    fix = Fix(retarget_import(alias, f"support.{name}")) if can_fix else None
    step = f"import the support code from {found.shown(home_of(found.module).path)}"
    return Finding(alias, f"{found.obstacle}; {step}", fix)


def incomplete(found: SupportImport, path: Path, aside: str) -> Iterator[Finding]:
    project, subject = found.module.project, found.shown(path) + aside
    if path not in project.sources:
        lacking, cause = found.names, f"{subject} is missing"
    elif copy := project.module(path):
        lacking = undefined_in(copy, found.names | asked_by_strangers(project, path))
        if not lacking:
            return
        cause = f"{subject} lacks {', '.join(sorted(lacking))}"
    else:
        yield Finding(
            found.alias, f"{subject} does not parse; correct it, or delete it and run fix"
        )
        return
    if known := sorted(lacking & library().keys()):
        fix = Fix(*(provide_support(found.alias, path, name) for name in known))
        yield Finding(found.alias, f"{cause}; put that back, and commit it", fix)
    else:
        yield Finding(found.alias, f"{cause}; put that back, or remove its use")
