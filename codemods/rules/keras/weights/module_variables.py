"""A `tf.Module` no longer finds the variables of the Keras layers that it holds.

Its `trainable_variables` leaves them out, so a training loop never updates them. The fix derives
the class from a `tf.Module` that looks inside layers. The reverse, a layer that holds a
`tf.Module`, is reported.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.wiring import made_by_class
from codemods.edits import code, replace
from codemods.infer.callees import project_class
from codemods.infer.models.instances import LAYER, is_instance
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import derives_from, find_method, own_ancestry, subclasses
from codemods.project.era import era_of
from codemods.project.mentions import mentions
from codemods.project.names import refers_to
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent, walk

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


@rule.on_subclass(MODULE)
def held_by_layer(cls: ast.ClassDef) -> Iterator[Finding]:
    if not era_of(cls).is_legacy or derives_from(cls, LAYER) or not _has_weights(cls):
        return
    for made in filter(None, map(call_of, mentions(cls))):
        targets = (t for use in uses(made) for t in getattr(parent(use), "targets", []))
        if any(isinstance(t, ast.Attribute) and is_instance(t.value, LAYER) for t in targets):
            cause = "a layer no longer trains or saves the variables of a tf.Module that it holds"
            step = f"derive {cls.name} from keras.layers.Layer, and use add_weight"
            yield Finding(made, f"{cause}; {step}", silent=True)


def _has_weights(cls: ast.ClassDef) -> bool:
    made = walk(own_ancestry(cls), ast.Call)
    return any(refers_to(c.func, "tensorflow.Variable") for c in made) or _has_layer(cls, ())


def _lists_variables(cls: ast.ClassDef) -> bool:
    module = module_of(cls)
    files = ((name, m) for name in LISTS for m in module.project.mentioning(name, near=module))
    return any(not is_instance(a.value, LAYER) for name, m in files for a in m.attributes(name))


def _has_layer(cls: ast.ClassDef, outer: tuple[ast.ClassDef, ...]) -> bool:
    init = find_method(cls, "__init__")
    held: list[ast.AST] = [*made_by_class(cls), *(init.args.args[1:] if init else [])]
    inner = {project_class(Value(node)) for node in held} - {cls, *outer}
    is_direct = any(is_instance(leaf, LAYER) for node in held for leaf in leaves(Value(node)))
    return is_direct or any(_has_layer(other, (*outer, cls)) for other in inner if other)
