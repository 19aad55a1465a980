"""Whether a program could tell that a recurrent layer stores its weights and state another way."""

import ast
import re

from codemods.infer import infer
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.instances import LAYER, MODEL, classes_of
from codemods.infer.uses import final_uses
from codemods.project.classes import derives_from
from codemods.project.mentions import is_in_code
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.syntax.tree import call_given, call_of, last_name, parent

WEIGHT_ACCESS = (
    *("set_weights", "get_weights", "load_weights", "weights", "variables"),
    *("trainable_weights", "trainable_variables", "get_state_tree", "cell", "states"),
)
HOLDERS = (MODEL, "keras.layers.RNN", "keras.layers.Bidirectional", "keras.layers.Wrapper")
GRADIENT_STEPS = ("gradient", "zip", "apply_gradients", "apply", "minimize")
# Each of these treats one kernel unlike two, or a stored forget bias unlike an added one.
PER_VARIABLE = (
    *("clipnorm", "clip_by_norm", "weight_decay", "AdamW", "SGDW", "LAMB", "Adafactor", "Ftrl"),
    *("Checkpoint", "load_checkpoint"),
)
COPYING = ("Bidirectional", "save", "save_model", "ModelCheckpoint", "clone_model", "to_json")


@memoized
def depends_on_layout(near: Module) -> bool:
    """Whether the program reads, loads, decays or clips weights that may be a recurrent layer's."""
    if any(is_in_code(word, near) for word in PER_VARIABLE):
        return True
    if any(map(_looks_up_a_default_name, _attributes(near, "get_layer"))):
        return True
    if any((c := call_of(a)) and (c.args or c.keywords) for a in _attributes(near, "reset_states")):
        return True
    accesses = (access for name in WEIGHT_ACCESS for access in _attributes(near, name))
    return any(_may_hold_a_cell(a.value) and not _is_only_trained(a) for a in accesses)


def copies_layers(near: Module) -> bool:
    """Whether the program may rebuild layers from their configs, as loading does."""
    return any(is_in_code(word, near) for word in COPYING)


def restores_checkpoints(near: Module) -> bool:
    return is_in_code("Checkpoint", near) and bool(_attributes(near, "restore"))


def _attributes(near: Module, name: str) -> list[ast.Attribute]:
    return [a for module in near.project.mentioning(name, near) for a in module.attributes(name)]


def _looks_up_a_default_name(method: ast.Attribute) -> bool:
    call = call_of(method)
    if call is None:
        return False
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    names = (constant(origin) for one in given for origin in infer(one))
    return any(name is UNKNOWN or re.fullmatch(r"(rnn|lstm)(_\d+)?", str(name)) for name in names)


def _may_hold_a_cell(owner: ast.expr) -> bool:
    if last_name(owner) == "self" and last_name(parent(owner) or owner) == "cell":
        return False
    return any(
        not isinstance(cls, str) or cls == LAYER or derives_from(cls, *HOLDERS)
        for cls in classes_of(owner)
    )


def _is_only_trained(variables: ast.Attribute) -> bool:
    """Whether a list of variables goes to a tape and an optimizer, and nowhere else."""

    def is_a_step(use: ast.expr) -> bool:
        call = call_given(use)
        if call is None or last_name(call.func) not in GRADIENT_STEPS:
            return False
        return last_name(call.func) != "zip" or is_a_step(call)

    return variables.attr.startswith("trainable_") and all(map(is_a_step, final_uses(variables)))
