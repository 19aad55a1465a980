"""A script loads a model that may hold support code, which the script never imports.

Keras knows a class such as `FusedLSTMCell` only once its definition has run. The old class was
built in, so the script had no need to import it. Naming the classes in `custom_objects` imports
them, or in a notebook defines them.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.old_loads import Load, Reads, converted_files, loads_in
from codemods.domain.keras.saving import Access, Role, writers_of
from codemods.edits import code
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.project.support_code.copies import is_support
from codemods.project.support_code.library import library
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.saving.loading import with_objects
from codemods.syntax.tree import last_name, module_of

rule = Rule("unregistered-class", __doc__)

REGISTER = "register_keras_serializable"


@rule.on_module
def from_files(module: Module) -> Iterator[Finding]:
    for load in loads_in(module):
        if load.reads in (Reads.MODEL, Reads.ARCHITECTURE):
            yield from unregistered(load)


def unregistered(load: Load) -> Iterator[Finding]:
    call, home = load.call, module_of(load.call.node)
    writers = writers_of(load.access) if load.access else []
    writers = [writer for writer in writers if writer.role is Role.SAVES_MODEL]
    origins = [file.origin for file in converted_files(load) if file.origin]
    copies = home.project.mentioning(REGISTER)
    known = {name for copy in copies if runs_with(copy, home) for name in registered(copy)}
    held = {name for copy in copies if may_have_saved(copy, writers) for name in registered(copy)}
    if origins:  # Such a file says what it holds.
        named = {name for origin in origins for name in origin.support} & library().keys()
        held = named | held if writers else named
    if names := sorted(held - known):
        edit = with_objects(call, {name: code(f"$support.{name}") for name in names})
        cause = f"the model may hold {' or '.join(names)}, which this script never imports"
        yield Finding(call, f"{cause}; name that in custom_objects", Fix(edit) if edit else None)


def runs_with(copy: Module, script: Module) -> bool:
    return copy is script or script.path in script.project.importers_of(copy.path)


def may_have_saved(copy: Module, writers: list[Access]) -> bool:
    """Where the file's writer is not found, any support module may have had a part in it."""
    if not writers:
        return is_support(copy.tree)
    return any(copy.path in module_of(writer.call.node).group for writer in writers)


@query
def registered(copy: Module) -> list[str]:
    """The names under which Keras saves the support code that the project uses."""
    return [
        ast.literal_eval(decorator.args[1]) if decorator.args[1:] else definition.name
        for definition in copy.tree.body
        if isinstance(definition, ast.ClassDef | ast.FunctionDef) and is_support(definition)
        for decorator in definition.decorator_list
        if isinstance(decorator, ast.Call) and last_name(decorator.func) == REGISTER
        if is_used(definition.name, copy)
    ]


def is_used(name: str, copy: Module) -> bool:
    users = copy.project.mentioning(name, near=copy)
    return any(not is_support(n) for m in users for n in [*m.reads(name), *m.attributes(name)])
