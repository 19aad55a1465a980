"""A script loads a model that may hold support code, which the script never imports.

Keras knows a class such as `FusedLSTMCell` only once its definition has run. The old class was
built in, so the script had no need to import it. Naming the classes in `custom_objects` imports
them, or in a notebook defines them. A script that only predicts, and lacks only an optimizer, gets
`compile=False` instead.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from codemods.domain.keras.old_loads import Load, Reads, converted_files, loads_in
from codemods.domain.keras.saving import Access, Role, writers_of
from codemods.edits import add_argument, code
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.uses import final_uses, is_only_used
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.project.support_code.copies import is_support
from codemods.project.support_code.library import library
from codemods.project.support_code.marks import Definition
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.saving.loading import with_objects
from codemods.syntax.tree import call_of, last_name, module_of, parent

rule = Rule("unregistered-class", __doc__)

REGISTER = "register_keras_serializable"
OPTIMIZER_CLASS = re.compile(r"(?m)^class \w+\(.*keras\.optimizers\.")
UNCOMPILED = {"get_layer", "get_weights", "layers", "predict", "predict_on_batch", "summary"}
UNCOMPILED |= {f"{end}{form}" for end in ("input", "output") for form in ("", "s", "_shape")}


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
    held = {
        name
        for copy in copies
        for name, definition in registered(copy).items()
        if name not in known and may_be_saved(definition, writers)
    }
    if origins:  # Such a file says what it holds.
        named = {name for origin in origins for name in origin.support} & library().keys()
        held = named | held if writers else named
    is_off = constant(call.argument("compile", position=2)) is False
    compiles = load.reads is Reads.MODEL and not is_off
    names = sorted(name for name in held - known if compiles or not is_optimizer(name))
    if not names:
        return
    cause = f"the model may hold {' or '.join(names)}, which this script never imports"
    if all(map(is_optimizer, names)) and only_predicts(call):
        fix = Fix(add_argument(call, "compile", "False"))
        yield Finding(call, f"{cause}; pass compile=False, as it only predicts", fix)
    else:
        edit = with_objects(call, {name: code(f"$support.{name}") for name in names})
        yield Finding(call, f"{cause}; name that in custom_objects", Fix(edit) if edit else None)


def is_optimizer(name: str) -> bool:
    return name in library() and bool(OPTIMIZER_CLASS.search(library()[name].text))


def only_predicts(load: Call) -> bool:
    def needs_no_optimizer(use: ast.expr) -> bool:
        return bool(call_of(use)) or getattr(parent(use), "attr", None) in UNCOMPILED

    is_open = load.unpacks or load.argument("compile", position=2)
    return (
        not is_open and bool(final_uses(load.node)) and is_only_used(load.node, needs_no_optimizer)
    )


def runs_with(module: Module, script: Module) -> bool:
    return module is script or script.path in script.project.importers_of(module.path)


def may_be_saved(definition: Definition, writers: list[Access]) -> bool:
    """Whether one program has both a user and a writer. With no writer found, any module counts."""
    copy = module_of(definition)
    if not writers:
        return is_support(copy.tree)

    def programs(modules: Iterable[Module]) -> set[Path]:
        return {path for m in modules for path in [m.path, *m.project.importers_of(m.path)]}

    saving = programs(module_of(writer.call.node) for writer in writers)
    return not saving.isdisjoint(programs(users(definition)))


@query
def registered(copy: Module) -> dict[str, Definition]:
    """The support code that the project uses, by the names under which Keras saves it."""
    return {
        ast.literal_eval(decorator.args[1]) if decorator.args[1:] else definition.name: definition
        for definition in copy.tree.body
        if isinstance(definition, Definition) and is_support(definition)
        for decorator in definition.decorator_list
        if isinstance(decorator, ast.Call) and last_name(decorator.func) == REGISTER
        if users(definition)
    }


def users(definition: Definition) -> list[Module]:
    name, copy = definition.name, module_of(definition)
    return [
        module
        for module in copy.project.mentioning(name, near=copy)
        if runs_with(copy, module)
        if not all(map(is_support, [*module.reads(name), *module.attributes(name)]))
    ]
