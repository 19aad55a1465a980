"""A script loads a model that may hold support code, which the script never imports.

Keras knows a class such as `FusedLSTMCell` only once its module has run. The old class was built
in, so the script had no need to import it. Naming the classes in `custom_objects` imports them.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Call
from codemods.analysis.constants import constant
from codemods.analysis.project import Module
from codemods.analysis.symbolic import is_support
from codemods.analysis.tree import last_name, module_of
from codemods.edits import add_argument, code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("unregistered-class", __doc__)

REGISTER = "register_keras_serializable"


@rule.on_call("keras.models.load_model", "keras.models.model_from_json")
def load(call: Call) -> Iterator[Finding]:
    home = module_of(call.node)
    copies = [m for m in home.project.mentioning(REGISTER) if is_support(m.tree)]
    known = {name for copy in copies if is_imported(copy, home) for name in saved_classes(copy)}
    names = sorted({name for copy in copies for name in saved_classes(copy)} - known)
    if not names:
        return
    entries = [code(f'"{name}": $support.{name}') for name in names]
    given, fix = call.argument("custom_objects"), None
    if given and constant(given) is not None:
        fix = Fix(replace(given, code("{{**{given}, {entries}}}", given=given, entries=entries)))
    elif not given and not call.unpacks:
        fix = Fix(add_argument(call, "custom_objects", code("{{{entries}}}", entries=entries)))
    cause = f"the model may hold {' or '.join(names)}, which this script never imports"
    yield Finding(call, f"{cause}; name that in custom_objects", fix)


def is_imported(copy: Module, by: Module) -> bool:
    return by.path in by.project.importers_of(copy.path)


def saved_classes(copy: Module) -> Iterator[str]:
    """The registered classes that the rest of the project names."""
    for cls in copy.nodes(ast.ClassDef):
        if any(last_name(getattr(d, "func", d)) == REGISTER for d in cls.decorator_list):
            if any(not is_support(m.tree) for m in copy.project.mentioning(cls.name)):
                yield cls.name
