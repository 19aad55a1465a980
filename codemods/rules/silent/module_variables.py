"""A `tf.Module` no longer finds the variables of the Keras layers that it holds.

Its `trainable_variables` leaves them out, so a training loop never updates them. The fix derives
the class from a `tf.Module` that looks inside layers.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.classes import derives_from, find_method, subclasses
from codemods.analysis.era import era_of
from codemods.analysis.instances import LAYER, is_instance
from codemods.analysis.names import refers_to
from codemods.analysis.tree import module_of
from codemods.analysis.values import Value, project_class
from codemods.analysis.wiring import made_by_class
from codemods.edits import code, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("module-variables", __doc__)

MODULE = "tensorflow.Module"
LISTS = ("trainable_variables", "variables", "non_trainable_variables")


@rule.on_subclass(MODULE)
def holds_layers(cls: ast.ClassDef) -> Iterator[Finding]:
    base = next((base for base in cls.bases if refers_to(base, MODULE)), None)
    if base is None or not era_of(cls).is_legacy or derives_from(cls, LAYER):
        return
    if find_method(cls, "trainable_variables") or not _lists_variables(cls):
        return
    if any(_has_layer(member, ()) for member in [cls, *subclasses(cls)]):
        cause = "a tf.Module no longer lists the variables of its Keras layers"
        fix = Fix(replace(base, code("$support.KerasAwareModule")))
        yield Finding(base, f"{cause}; collect them from the layers", fix, silent=True)


def _lists_variables(cls: ast.ClassDef) -> bool:
    module = module_of(cls)
    files = ((name, m) for name in LISTS for m in module.project.mentioning(name, near=module))
    return any(not is_instance(a.value, LAYER) for name, m in files for a in m.attributes(name))


def _has_layer(cls: ast.ClassDef, outer: tuple[ast.ClassDef, ...]) -> bool:
    init = find_method(cls, "__init__")
    held: list[ast.AST] = [*made_by_class(cls), *(init.args.args[1:] if init else [])]
    inner = {project_class(Value(node)) for node in held} - {cls, *outer}
    is_direct = any(is_instance(node, LAYER) for node in held)
    return is_direct or any(_has_layer(other, (*outer, cls)) for other in inner if other)
