"""A `tf.Variable` or `K.variable` that a layer holds is no longer one of its weights.

It is neither trained nor saved, and nothing says so. The fix makes it a `keras.Variable`. In
`build`, which Keras may run while it traces the model, the fix goes through `add_weight`.
Old layers also listed their weights in `self.trainable_weights`, which can no longer be set.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import plain
from codemods.domain.keras.names import with_slashes
from codemods.domain.keras.standalone import is_standalone_before
from codemods.edits import Quoted, Text, code, delete, keyword, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, is_instance, is_within_reach
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import class_of_method, derives_from, self_parameter
from codemods.project.era import era_of
from codemods.project.mentions import mentions
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import call_of, dotted, function_of, module_of, parent, statement_of, walk

rule = Rule("untracked-variable", __doc__)

FILLED = {"keras.backend.zeros": "zeros", "keras.backend.ones": "ones"}
FILLERS = ("tensorflow", "keras.backend")
MAKERS = ("tensorflow.Variable", "keras.backend.variable", *FILLED)
CAUSE = "this variable is no longer a weight, so it is neither trained nor saved"
OPTIONS = ("dtype", "trainable", "name")
FILLING = ("append", "extend", "insert", "update")
LISTS = ("trainable_weights", "non_trainable_weights")
PRIVATE_LISTS = tuple(f"_{name}" for name in LISTS)
SHARED_MEMBERS = {"assign", "assign_add", "assign_sub", "numpy", "shape", "name", "trainable"}


@rule.on_call(*MAKERS)
def held_by_layer(call: Call) -> Iterator[Finding]:
    method = function_of(call.node)
    cls = class_of_method(method) if method else None
    this = self_parameter(method) if method else None
    if not era_of(call.node).is_legacy:
        return
    if not (cls and this and derives_from(cls, LAYER)):
        yield from _handed_to_layer(call)
        return
    if is_standalone_before(cls, "2.3") and not _lists_holding(call):
        return
    if any(_is_stored(use, this.arg) for use in uses(call.node)):
        new = _as_weight(call, cls, this.arg)
        fix = Fix(replace(call, new)) if new and _is_interchangeable(call) else None
        yield Finding(call, f"{CAUSE}; use self.add_weight", fix, [call.node.func], silent=True)


def _handed_to_layer(call: Call) -> Iterator[Finding]:
    """A trainable variable that is made elsewhere, and then becomes a layer's attribute."""
    is_frozen = constant(call.argument("trainable")) is False
    if is_frozen or not call.calls(MAKERS[0]) or not is_within_reach(module_of(call.node), LAYER):
        return
    targets = (target for use in uses(call.node) for target in getattr(parent(use), "targets", []))
    if any(isinstance(t, ast.Attribute) and is_instance(t.value, LAYER) for t in targets):
        given = _value_and_options(call)
        is_fixable = given and _is_interchangeable(call)
        new = code("$tensorflow.keras.Variable({given})", given=given)
        fix = Fix(replace(call, new)) if is_fixable else None
        yield Finding(call, f"{CAUSE}; make it a keras.Variable", fix, silent=True)


def _value_and_options(call: Call) -> list[Text]:
    value = call.argument("initial_value")
    options = [keyword(name, call.arguments[name]) for name in OPTIONS if name in call.arguments]
    name = call.argument("name")
    is_plain = len(call.written) == len(options) + 1 and not (name and with_slashes(name))
    return [value, *options] if value and is_plain and not may_be(value, Kind.FUNCTION) else []


@rule.on_attribute(*LISTS, *PRIVATE_LISTS)
def listed(target: ast.Attribute) -> Iterator[Finding]:
    statement, method = statement_of(target), function_of(target)
    match statement:
        case ast.Assign(value=given) | ast.AugAssign(value=given) if parent(target) is statement:
            is_changed = isinstance(target.ctx, ast.Store)
            weights = Value(given).each()
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" as how), [given])):
            is_changed = owner is target
            weights = Value(given) if how == "append" else Value(given).each()
        case _:
            return
    this = self_parameter(method) if method and is_changed else None
    if this and dotted(target.value) == this.arg and is_instance(target.value, LAYER):
        made = infer(weights)
        # A layer now finds the weights of its sublayers by itself.
        is_own = made.must(_is_new_variable) or _is_of_sublayer(given, this.arg)
        assumes = "the weights were made in the order of this list" if len(made) > 1 else None
        fix = Fix(delete(statement), assumes=assumes) if is_own else None
        yield Finding(target, f"{target.attr} can no longer be changed; use self.add_weight", fix)


def _is_new_variable(origin: Value) -> bool:
    call = as_call(origin)
    return call is not None and (call.method == "add_weight" or call.calls(*MAKERS))


def _is_of_sublayer(weights: ast.expr, this: str) -> bool:
    match weights:
        case ast.Attribute(ast.Attribute(ast.Name(owner)) as layer, name) if name in LISTS:
            return owner == this and is_instance(layer, LAYER)
    return False


def _is_stored(use: ast.expr, this: str) -> bool:
    """Whether the value goes into an attribute, on its own or in a list or dict."""
    above = parent(use)
    while isinstance(above, ast.List | ast.Tuple | ast.Dict | ast.ListComp | ast.DictComp):
        above = parent(above)
    match above:
        case ast.AugAssign() | ast.Call(ast.Attribute(attr="extend" | "update")) if above is parent(
            use
        ):
            return False  # These only read a variable that is not in a list or dict.
        case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target):
            return any(dotted(a.value) == this for a in walk(target, ast.Attribute))
        case ast.Call(ast.Attribute(ast.Attribute(owner), method)) if method in FILLING:
            return dotted(owner) == this
        case ast.Call(ast.Name("setattr"), [owner, *_]):
            return dotted(owner) == this
    return False


def _lists_holding(call: Call) -> set[str]:
    """Before Keras 2.3, a variable was a weight only if the layer put it in one of its lists."""
    mentioned = (a for use in uses(call.node) for a in walk(statement_of(use), ast.Attribute))
    return {attribute.attr.removeprefix("_") for attribute in mentioned} & set(LISTS)


def _is_interchangeable(call: Call) -> bool:
    members = (parent(use) for use in uses(call.node))
    return all(m.attr in SHARED_MEMBERS for m in members if isinstance(m, ast.Attribute))


def _as_weight(call: Call, cls: ast.ClassDef, this: str) -> Text | None:
    value = call.argument("initial_value", "value", "shape", position=0)
    options: dict[str, Text] = {n: call.arguments[n] for n in OPTIONS if n in call.arguments}
    if value is None or len(call.written) != len(options) + 1 or may_be(value, Kind.FUNCTION):
        return None
    name = constant(call.argument("name"))
    if isinstance(name, str) and "/" in name:
        options["name"] = Quoted(name.replace("/", "_"))
    elif "name" in options and with_slashes(call.arguments["name"]):
        options["name"] = code('{name}.replace("/", "_")', name=options["name"])
    if call.calls("keras.backend.variable"):
        options.setdefault("dtype", code(f"{this}.dtype"))
    if "non_trainable_weights" in _lists_holding(call):
        options["trainable"] = "False"
    fill, is_eager = _fill_of(call), _is_made_eagerly(call, cls)
    if (fill or not is_eager) and (native := _initialized(call, value)):
        kept = {n: t for n, t in options.items() if n != "dtype" or n in call.arguments}
        arguments = [keyword(*pair) for pair in (native | kept).items()]
        return code(f"{this}.add_weight({{arguments}})", arguments=arguments)
    start: Text = code(f"$tensorflow.{fill}({{shape}})", shape=value) if fill else value
    given: list[Text] = [keyword(option, text) for option, text in options.items()]
    if is_eager:
        return code("$tensorflow.keras.Variable({given})", given=[start, *given])
    later = code("lambda: {value}", value=start)
    return code("$support.add_variable({given})", given=[this, later, *given])


def _fill_of(call: Call) -> str | None:
    return next((fill for function, fill in FILLED.items() if call.calls(function)), None)


def _initialized(call: Call, value: Value) -> dict[str, Text] | None:
    """The arguments of `add_weight` that give a start of all ones, all zeros or one number."""
    casts = call.calls("keras.backend.variable") or "dtype" in call.arguments
    if fill := _fill_of(call):
        shape = _as_shape(value)
        return {"shape": shape, "initializer": Quoted(fill)} if shape else None
    if must_be(value, Kind.FLOAT) and not infer(value).may(as_call):
        return {"shape": "()", "initializer": code("$keras.initializers.Constant({x})", x=value)}
    made = as_call(value)
    library, _, fill = plain(made.name or "").rpartition(".") if made else ("", "", "")
    # NumPy's are float64, and only a cast makes them what a weight is.
    if not made or fill not in FILLED.values() or library not in FILLERS + ("numpy",) * casts:
        return None
    size, dtype = made.argument("shape", position=0), made.argument("dtype", position=1)
    if not size or len(made.written) != 1 + bool(dtype) or (dtype and casts):
        return None
    found: dict[str, Text] = {"shape": _as_shape(size) or "", "initializer": Quoted(fill)}
    return found | ({"dtype": dtype} if dtype else {}) if found["shape"] else None


def _as_shape(size: Value) -> Text | None:
    """`add_weight` refuses a bare number."""
    match size.node:
        case ast.Subscript(ast.Name() as shape, ast.Constant() | ast.UnaryOp()):
            method = function_of(shape)
            if getattr(method, "name", "") == "build" and _is_parameter(shape):
                return code("({size},)", size=size)
    if must_be(size, Kind.INT):
        return code("({size},)", size=size)
    return size if must_be(size, Kind.SEQUENCE) else None


def _is_parameter(name: ast.Name) -> bool:
    return all(isinstance(binding, ast.arg) for binding in definitions(name))


def _is_made_eagerly(call: Call, cls: ast.ClassDef) -> bool:
    makers = (function_of(mention) for mention in mentions(cls) if call_of(mention))
    is_built_late = any(getattr(maker, "name", "") == "build" for maker in makers)
    return getattr(function_of(call.node), "name", "") == "__init__" and not is_built_late
