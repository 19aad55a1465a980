"""A layer or model changes state that Keras now guards.

Some names, such as a layer's `path` and a `Sequence`'s `num_batches`, have become read-only. A
built layer is locked against new weights and sublayers, and against a second `build`.
And a model's `_layers` is no longer what it computes with.
A `Sequential` does not train layers that are made in an overridden `__call__`.
"""

import ast
import re
from collections.abc import Iterator

from codemods.api.aliases import symbols
from codemods.api.snapshot import TODAY
from codemods.domain.keras.custom_layers import layer_method
from codemods.domain.keras.masks import applications_of_class
from codemods.domain.keras.model_calls import precedes
from codemods.edits import add_argument, code, insert_before
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constants
from codemods.infer.models.instances import (
    LAYER,
    LOSS,
    MODEL,
    OPTIMIZER,
    classes_of,
    is_instance,
    is_unknown,
)
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import uses
from codemods.project.classes import Ancestor, derives_from, find_method, own_ancestry, own_method
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code, mentions
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions, reads_of
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import (
    call_of,
    dotted,
    enclosing,
    last_name,
    module_of,
    own_nodes,
    parent,
    walk,
)

rule = Rule("layer-internals", __doc__)

READ_ONLY = {
    **dict.fromkeys(["path", "input_dtype", "quantization_mode", "metrics_variables"], LAYER),
    "num_batches": "keras.utils.Sequence",
    "dtype": LOSS,
    "iterations": OPTIMIZER,
}
BUILDING = ("build", "fit", "predict", "evaluate", "train_on_batch", "predict_on_batch")
LOCKED = "a layer can no longer gain weights or sublayers once it is built"
NEED_WEIGHTS = {"set_weights", "get_weights", "load_weights", "count_params", "weights"}
NOW_REQUIRED = {"compute_mask": "previous_mask", "add_variable": "initializer"}
CHANGE_A_LIST = ("append", "clear", "extend", "insert", "pop", "remove")


@rule.on_attribute(*READ_ONLY)
def read_only(node: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(node.ctx, ast.Store):
        return
    for cls in filter(None, classes_of(node.value)):
        own = own_ancestry(cls) if isinstance(cls, ast.ClassDef) else []
        is_shadowed = any(node.attr in inner_scope(c).bindings for c in own)
        base = READ_ONLY[node.attr]
        # A custom optimizer has rules of its own.
        if derives_from(cls, base) and not is_shadowed and not (own and base == OPTIMIZER):
            step = "call its assign" if base == OPTIMIZER else "give the attribute another name"
            yield Finding(node, f"{node.attr} is read-only today; {step}", renamed(node, cls))
            return


def renamed(store: ast.Attribute, cls: Ancestor) -> Fix | None:
    """A class attribute hides the property, so no reader need change."""
    if store.attr != "num_batches" or not isinstance(cls, ast.ClassDef):
        return None
    first = cls.body[bool(ast.get_docstring(cls))]
    return Fix(insert_before(first, code("num_batches = None  # Hides the read-only property.")))


@rule.on_method(*(f"{LAYER}.{method}" for method in ("build", "add_weight", "add_variable")))
def grown(call: Call) -> Iterator[Finding]:
    owner = call.receiver
    if owner and not is_instance(owner, MODEL) and was_built(owner.node, call.node):
        yield Finding(call, f"{LOCKED}; test .built first, or do this before its first call")


@rule.on_node(ast.Assign)
def new_sublayer(node: ast.Assign) -> Iterator[Finding]:
    match node:
        case ast.Assign([ast.Attribute(ast.Name() as owner, name)], ast.Call() as made):
            is_class = (last_name(made.func) or "")[:1].isupper() and owner.id != "self"
            if is_class and name != "activation" and is_instance(made, LAYER):
                if is_instance(owner, LAYER) and was_built(owner, node):
                    yield Finding(node, f"{LOCKED}; make a new model that holds the new layer")


def was_built(layer: ast.AST, place: ast.AST) -> bool:
    """Whether the same variable was called or built earlier, with no `if` round this place."""
    if not isinstance(layer, ast.Name) or layer.id == "self" or enclosing(place, ast.If):
        return False
    for read in (r for binding in definitions(layer) for r in reads_of(binding)):
        above = parent(read)
        is_method = isinstance(above, ast.Attribute) and above.attr in BUILDING
        call = call_of(above if above and is_method else read)
        if call and call is not place and precedes(call, place):
            return not era_of(place).is_current
    return False


@rule.on_attribute("inputs", "outputs")
def rewired(node: ast.Attribute) -> Iterator[Finding]:
    if isinstance(node.ctx, ast.Store) and dotted(node.value) != "self":
        is_own = any(isinstance(cls, ast.ClassDef) for cls in classes_of(node.value))
        if not is_own and is_instance(node.value, MODEL):
            cause = f"a model's {node.attr} are read-only today"
            yield Finding(node, f"{cause}; build a new keras.Model from the tensors you want")


@rule.on_subclass(LAYER)
def made_in_call(cls: ast.ClassDef) -> Iterator[Finding]:
    for node in walk(cls, ast.Assign):
        is_kept = (dotted(node.targets[0]) or "").startswith("self.")
        if not is_kept or not isinstance(node.value, ast.Call) or not layer_method(node, "call"):
            continue
        if last_name(node.value.func) == "add_weight" or is_instance(Call(node.value), LAYER):
            yield Finding(node, f"{LOCKED}; make this one in build or __init__")


@rule.on_attribute("_layers")
def layer_list(node: ast.Attribute) -> Iterator[Finding]:
    above = parent(node)
    is_edited = isinstance(above, ast.Attribute) and above.attr in CHANGE_A_LIST
    is_edited |= isinstance(above, ast.Subscript) and not isinstance(above.ctx, ast.Load)
    if not (is_edited or isinstance(node.ctx, ast.Store)) or dotted(node.value) == "self":
        return
    is_guess = "model" in (dotted(node.value) or "") and is_unknown(node.value)
    if is_guess or is_instance(node.value, MODEL):
        cause = "a model's private _layers is no longer what it computes with or lists"
        yield Finding(
            node, f"{cause}; build a new keras.Model from the tensors you want", silent=True
        )


@rule.on_subclass(LAYER)
def wires_in_call_operator(cls: ast.ClassDef) -> Iterator[Finding]:
    """A `Sequential` trains the layers in its list, not those that one of them wires in."""
    method = own_method(cls, "__call__")
    if method is None or era_of(cls).is_current:
        return
    names = (qualified(call.func) or "" for call in walk(method, ast.Call))
    takers = (parent(parent(use) or use) for use in mentions(cls) if call_of(use))
    is_stacked = any(
        isinstance(taker, ast.List) or last_name(getattr(taker, "func", cls)) == "add"
        for taker in takers
    )
    if is_stacked and any(re.search(r"keras\.layers\.[A-Z]", name) for name in names):
        cause = "a Sequential no longer trains the layers that __call__ makes"
        yield Finding(method, f"{cause}; make them in build and use them in call", silent=True)


@rule.on_attribute("rate")
def raised_from_zero(node: ast.Attribute) -> Iterator[Finding]:
    if isinstance(node.ctx, ast.Store):
        made = calls_making(node.value, "keras.layers.Dropout")
        if any(0 in constants(call.argument("rate")) for call in made):
            cause = "a Dropout that starts at a rate of 0 now has no random state"
            yield Finding(node, f"{cause}; make it with any other rate, then set this one")


@rule.on_call("keras.Sequential.from_config")
def left_unbuilt(call: Call) -> Iterator[Finding]:
    members = (parent(use) for use in uses(call.node))
    names = {member.attr for member in members if isinstance(member, ast.Attribute)}
    if names & NEED_WEIGHTS and "build" not in names and era_of(call.node).is_legacy:
        message = "from_config now leaves a Sequential without weights; call its build"
        yield Finding(call, message, silent=True)


@rule.on_method(*(f"{LAYER}.{method}" for method in NOW_REQUIRED))
def newly_required(call: Call) -> Iterator[Finding]:
    today, name = next(symbols(call.name or "", [TODAY]), None), NOW_REQUIRED[str(call.method)]
    if today and today.signature and not call.unpacks:
        is_required = today.signature.names(name) and name not in today.signature.defaults
        is_given = call.argument(name) if name == "initializer" else call.written[1:]
        if is_required and not is_given:
            fix = Fix(add_argument(call, name, "None"))
            yield Finding(call, f"{call.method} now needs {name}; pass None", fix)


@rule.on_subclass(LAYER)
def returns_number(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    for returned in own_nodes(method, ast.Return) if method else ():
        items = returned.value.elts if isinstance(returned.value, ast.Tuple | ast.List) else []
        for item in (one for one in items if isinstance(one, ast.Constant)):
            if is_in_code("Input", module_of(cls)) and (item.value is not None or is_wired(cls)):
                cause = "in a functional model, a layer must now return only tensors"
                yield Finding(item, f"{cause}; return a tf.constant")


def is_wired(cls: ast.ClassDef) -> bool:
    """A None does no harm in a sublayer, or where a method declares the shapes."""
    calls = applications_of_class(cls)
    return not find_method(cls, "compute_output_shape") and any(map(is_symbolic, calls))
