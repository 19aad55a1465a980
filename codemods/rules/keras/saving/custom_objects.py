"""A saved model holds code of the project's own, which `load_model` cannot bring back by itself.

A SavedModel carried traced graphs, and old `.h5` files ran any stored `lambda`. Today a file only
names its classes and functions. The fix passes them in `custom_objects`, and lets a class take the
`**kwargs` that its configuration holds. A stored `lambda` needs `safe_mode=False`, which runs code
from the file and is therefore an unsafe fix. One that reads a global such as `tf` also gets a
subclass of `Lambda`, since today's loads it without its globals.

Only reported: a class that the reader's file cannot name; a subclassed model that takes arguments
and has no `get_config`, which raises when it is saved or comes back with its defaults.
"""

import ast
import builtins
from collections.abc import Iterator

from codemods.domain.keras.custom_objects import given_objects, own_code
from codemods.domain.keras.old_loads import Reads, converted_files, loads_in
from codemods.domain.keras.saving import (
    Access,
    Role,
    accesses_in,
    models_saved_by,
    writers_of,
)
from codemods.edits import (
    Edit,
    add_argument,
    add_parameter,
    code,
    replace,
)
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER
from codemods.infer.placement import free_names
from codemods.infer.uses import uses
from codemods.project.classes import derives_from, find_method, own_ancestry, own_method
from codemods.project.era import era_of
from codemods.project.names import global_meanings, qualified, refers_to
from codemods.project.project import Module
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.rules.keras.saving.loading import with_objects
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import call_given, function_of, last_name, module_of, walk

rule = Rule("custom-objects", __doc__)

Named = ast.ClassDef | ast.FunctionDef
REGISTRIES = ("get_custom_objects", "custom_object_scope", "CustomObjectScope")
REGISTER = "keras.utils.register_keras_serializable"


@rule.on_module
def files(module: Module) -> Iterator[Finding]:
    for access in accesses_in(module, Role.SAVES_MODEL, Role.LOADS_MODEL):
        yield from saved(access) if access.writes else loaded(access)


@rule.on_module
def converted(module: Module) -> Iterator[Finding]:
    for load in (load for load in loads_in(module) if load.reads is Reads.MODEL):
        names = {name for f in converted_files(load) if f.origin for name in f.origin.custom}
        homes = ((home, name) for name in sorted(names) for home in module.project.mentioning(name))
        found = [(name, global_meanings(home, name)) for home, name in homes]
        found += [(name, global_meanings(module, name)) for name in sorted(names)]
        named = {name: d for name, meant in found for d in meant if isinstance(d, Named)}
        yield from with_named(load.call, [d for name, d in named.items() if d.name == name])


def loaded(reader: Access) -> Iterator[Finding]:
    call = reader.call
    writers = [writer for writer in writers_of(reader) if writer.role is Role.SAVES_MODEL]
    compiles = constant(call.argument("compile", position=2)) is not False
    models = [model for writer in writers for model in models_saved_by(writer)]
    own = list(dict.fromkeys(node for model in models for node in own_code(model, compiles)))
    lambdas = [node for node in own if isinstance(node, ast.Lambda)]
    if lambdas:
        yield from with_lambdas(call, lambdas)
    named = [node for node in own if isinstance(node, Named)]
    if not any(writer.has_keras_format for writer in writers):
        # Old HDF5 files needed the others too, so a program that used them already passes them.
        named = [node for node in named if holders(node) and era_of(node).is_legacy]
    yield from with_named(call, named)


def saved(writer: Access) -> Iterator[Finding]:
    is_folder = writer.takes_any_name and writer.has_keras_format
    if writer.model is None or not (is_folder or writer.ends_in(".keras", ".h5")):
        return
    for made in infer(writer.model):
        cls, arguments = project_class(made), getattr(as_call(made), "written", [])
        if cls and arguments and not find_method(cls, "get_config") and not is_functional(cls):
            if find_method(cls, "__init__") and any(a.keyword != "name" for a in arguments):
                cause = f"Keras 3 does not record the arguments that {cls.name} was made with"
                yield Finding(writer.call, f"{cause}; give it a get_config that returns them")


def is_functional(cls: ast.ClassDef) -> bool:
    return not find_method(cls, "call")


def with_lambdas(call: Call, lambdas: list[ast.Lambda]) -> Iterator[Finding]:
    lost = [f for f in lambdas if globals_read(f) and not is_restored(f)]
    if lost:
        layers = [layer.func for function in lost for layer in holders(function)]
        can_fix = all(map(holders, lost)) and all(map(qualified, layers))
        fix = Fix(*(replace(layer, code("$support.Lambda")) for layer in dict.fromkeys(layers)))
        name = globals_read(lost[0])[0]
        cause = f"the model holds a lambda that reads {name}, which is not there after loading"
        step = "make it a named function, and pass that in custom_objects"
        yield Finding(call, f"{cause}; {step}", fix if can_fix else None)
    elif not call.argument("safe_mode") and not call.unpacks:
        fix = Fix(add_argument(call, "safe_mode", "False"), assumes="the file can be trusted")
        yield Finding(call, "load_model refuses a stored lambda; pass safe_mode=False", fix)


def globals_read(function: ast.Lambda) -> list[str]:
    names = (n for n in free_names(function.body) if not any(map(function_of, definitions(n))))
    return [name.id for name in names if not hasattr(builtins, name.id)]


def holders(function: ast.AST) -> list[ast.Call]:
    """The `Lambda` layers that are made of this function."""
    calls = filter(None, map(call_given, uses(function)))
    return [call for call in calls if last_name(call.func) == "Lambda"]


def is_restored(function: ast.Lambda) -> bool:
    layers = holders(function)
    return bool(layers) and all(support_name(layer.func) for layer in layers)


def with_named(call: Call, needed: list[Named]) -> Iterator[Finding]:
    given, module = given_objects(call), module_of(call.node)
    missing = [
        d for d in needed if given is not None and d.name not in given and not is_registered(d)
    ]
    if not missing or has_a_registry(module):
        return
    cause = f"the file only names {', '.join(d.name for d in missing)}, so load_model raises"
    edit = with_objects(call, {d.name: d.name for d in missing})
    in_reach = all(d in global_meanings(module, d.name) for d in missing)
    openings = [taking_kwargs(d) for d in missing if isinstance(d, ast.ClassDef)]
    if edit and in_reach and None not in openings:
        fix = Fix(edit, *(e for edits in openings for e in edits or []))
        yield Finding(call, f"{cause}; pass custom_objects", fix)
    else:
        yield Finding(call, f"{cause}; pass custom_objects, and let each class take **kwargs")


def is_registered(definition: Named) -> bool:
    if isinstance(definition, ast.ClassDef) and any(map(has_class_hook, own_ancestry(definition))):
        return True
    names = walk(definition.decorator_list, ast.Name, ast.Attribute)
    return any(refers_to(name, REGISTER) for name in names)


def has_class_hook(cls: ast.ClassDef) -> bool:
    """A metaclass or `__init_subclass__` is how a library registers all its layers."""
    metaclasses = (k.value for k in cls.keywords if k.arg == "metaclass")
    is_own = any(not qualified(metaclass) for metaclass in metaclasses)
    return is_own or own_method(cls, "__init_subclass__") is not None


def has_a_registry(near: Module) -> bool:
    modules = (m for word in REGISTRIES for m in near.project.mentioning(word, near))
    return any(m.reads(word) or m.attributes(word) for m in modules for word in REGISTRIES)


def taking_kwargs(cls: ast.ClassDef) -> list[Edit] | None:
    """The edits that let a layer be made from its configuration. None if that takes a person."""
    initializer = find_method(cls, "__init__")
    if not initializer or initializer.args.kwarg or not derives_from(cls, LAYER):
        return []
    if find_method(cls, "get_config") or find_method(cls, "from_config"):
        return []
    chained = [Call(c) for c in walk(initializer, ast.Call) if Call(c).method == "__init__"]
    if (
        len(chained) != 1
        or chained[0].written
        or not own_method(cls, "__init__")
        or not chained[0].name
    ):
        return None
    return [add_parameter(initializer, "**kwargs"), add_argument(chained[0], None, "**kwargs")]
