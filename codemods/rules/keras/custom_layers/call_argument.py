"""A layer now takes only tensors by position, and no longer fills in a required `training`.

`training` must be one of Python's booleans, not a tensor. Recurrent and image layers have other
names for `inputs`. And `build` gets its shapes by the names in `call`, so it misses an input that
`call` takes through `*args`, or that a subclass has named otherwise. All arguments are now
made tensors of the layer's dtype, where only the first was.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import canonical, symbols
from codemods.api.signature import Signature
from codemods.api.snapshot import TF2_15, TODAY, Snapshot
from codemods.domain.data.dtypes import shown_dtypes
from codemods.domain.keras.custom_layers import layer_method
from codemods.domain.keras.outputs import leaves
from codemods.edits import code, insert_before, insert_item, name_argument, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.containers import held_by
from codemods.infer.models.instances import LAYER, MODEL, classes_of, is_instance, must_be_instance
from codemods.infer.models.kinds import Kind, must_be
from codemods.infer.placement import unused_name
from codemods.infer.uses import uses
from codemods.infer.values import Value
from codemods.project.classes import (
    Ancestor,
    derives_from,
    find_method,
    library_bases,
    own_ancestry,
    own_method,
)
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code, mentions
from codemods.project.names import meanings, qualified
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import call_of, contains, dotted, last_name, module_of, parent, walk

rule = Rule("call-argument", __doc__)

NO_CHECK = "_allow_non_tensor_positional_args"
RECURRENT = ("keras.layers.RNN", "keras.layers.Bidirectional")
ELEMENTWISE = ("keras.layers.Lambda", "keras.layers.Activation", "keras.layers.ReLU")
OF_ARRAYS = {"tolist", "astype", "reshape", "sum", "mean", "max", "min", "T", "size", "flatten"}
FORWARDERS = {
    "build": "def build(self, input_shape):\n    super().build(input_shape)",
    "compute_output_shape": (
        "def compute_output_shape(self, input_shape):\n"
        "    return super().compute_output_shape(input_shape)"
    ),
}


@rule.on_application(LAYER)
def by_position(node: ast.Call) -> Iterator[Finding]:
    if len(node.args) < 2:
        return
    layers = [cls for cls in classes_of(node.func) if cls and derives_from(cls, LAYER)]
    orders = {parameters(cls) for cls in layers}
    if not orders:
        return
    given, order = [Argument(Call(node), argument) for argument in node.args], min(orders)
    for index, argument in enumerate(given[1:], 1):
        name = order[index] if index < len(order) else None
        # Keras fills in a mask that is None by keyword, and so would pass it twice.
        is_no_mask = name == "mask" and None in constants(argument)
        if name == "training" or is_no_mask or is_python_value(argument):
            edits = [
                name_argument(*pair) for pair in zip(given[index:], order[index:], strict=False)
            ]
            is_known = len(orders) == 1 and len(order) >= len(given) and not Call(node).unpacks
            message = "a layer now takes only tensors by position; pass this by keyword"
            is_sure = must_be_instance(node.func, LAYER)
            fix = Fix(*edits, assumes=None if is_sure else "only such a layer is called here")
            yield Finding(argument, message, fix if is_known else None)
            return


@rule.on_application(LAYER)
def number_as_input(node: ast.Call) -> Iterator[Finding]:
    if not node.args or not took_numbers(node.func):
        return
    given = Value(node.args[0])
    held = held_by(given)
    is_whole = held is None or any(map(is_numeric, constants(given)))
    parts = (
        [given]
        if is_whole or held is None
        else [e.value for e in held.entries if e.key is not None]
    )
    if numbers := list(filter(may_be_numeric, parts)):
        edits = (replace(n, code("$tensorflow.constant({number})", number=n)) for n in numbers)
        is_sure = all(contains(node, n.node) and is_numeric(constant(n)) for n in numbers)
        assumes = "the layer takes the list for one tensor" if held and is_whole else None
        message = "a layer no longer makes a tensor of a number among its inputs; use tf.constant"
        yield Finding(numbers[0], message, Fix(*edits, assumes=assumes) if is_sure else None)


@rule.on_application(LAYER)
def other_input(node: ast.Call) -> Iterator[Finding]:
    if not node.args or not era_of(node).is_legacy or not is_own_layer(node.func):
        return
    first = Value(node.args[0])
    for part in leaves(first):
        is_object = (
            (cls := project_class(part)) and isinstance(part.node, ast.Call) and not cls.bases
        )
        if is_object or isinstance(constant(part), str):
            cause = "a layer's input can no longer hold a string or an object"
            yield Finding(first, f"{cause}; pass that by a keyword of its own, or as a tensor")
            return
    for given in Call(node).written[1:]:
        yield from converted(given, node)


def converted(given: Argument, call: ast.Call) -> Iterator[Finding]:
    """Keras 2 converted and cast only the first argument."""
    parts = leaves(given) if isinstance(given.node, ast.Dict | ast.List | ast.Tuple) else []
    if any(must_be(p, Kind.NUMBER | Kind.TEXT) for p in parts) and any(
        must_be(p, Kind.TENSOR) for p in parts
    ):
        yield Finding(given, "an argument can no longer mix tensors and other values; split it")
    elif is_in_code("float64", module_of(call)) and shown_dtypes(given) == {"float64"}:
        if shown_dtypes(Value(call.args[0])) != {"float64"}:
            cause = "a layer now casts all its arguments to its dtype, not just the first"
            yield Finding(given, f"{cause}; cast this back in call", silent=True)
    elif given.keyword and must_be(given, Kind.ARRAY):
        own = [cls for cls in classes_of(call.func) if isinstance(cls, ast.ClassDef)]
        methods = filter(None, (find_method(cls, "call") for cls in own))
        taken = (p for m in methods for p in walk(m.args, ast.arg) if p.arg == given.keyword)
        members = {getattr(parent(read), "attr", None) for p in taken for read in reads_of(p)}
        if members & OF_ARRAYS:
            yield Finding(
                given, "call now gets a tensor for this array; pass it to the constructor"
            )


def may_be_numeric(value: Value) -> bool:
    """The 0 that a sum starts from is gone by the time that the layer gets it."""
    is_sum = infer(value).may(lambda o: isinstance(o.node, ast.BinOp) and not constants(o))
    return any(map(is_numeric, constants(value))) and not is_sum


def is_numeric(known: object) -> bool:
    """Whether a constant is a number, or lists of them."""
    if isinstance(known, tuple):
        return bool(known) and all(map(is_numeric, known))
    return type(known) in (int, float)


def took_numbers(callee: ast.expr) -> bool:
    return is_own_layer(callee) or is_instance(callee, *ELEMENTWISE)


@rule.on_keyword("inputs")
def input_by_keyword(node: ast.keyword) -> Iterator[Finding]:
    call = as_call(parent(node))
    if call is None or qualified(call.node.func) or not is_instance(call.node.func, LAYER):
        return
    firsts = {parameters(cls, TODAY)[:1] for cls in classes_of(call.node.func) if cls}
    is_own = is_own_layer(call.node.func)
    if len(firsts) == 1 and (first := min(firsts)) not in ((), ("inputs",)) and not is_own:
        message = f"this layer's input is now called {first[0]}; pass it so"
        yield Finding(node, message, Fix(name_argument(Argument(call, node), first[0])))


def is_own_layer(callee: ast.expr) -> bool:
    if not is_instance(callee, LAYER):
        return False
    own = [cls for cls in classes_of(callee) if isinstance(cls, ast.ClassDef)]
    return bool(own) and not any(map(takes_any_input, own))


def takes_any_input(cls: ast.ClassDef) -> bool:
    """It has its own `__call__`, or turns off Keras 3's check of its arguments."""
    switches = (
        a for c in own_ancestry(cls) for a in module_of(c).attributes(NO_CHECK) if contains(c, a)
    )
    return bool(find_method(cls, "__call__") or next(switches, None))


def parameters(cls: Ancestor, era: Snapshot = TF2_15) -> tuple[str, ...]:
    if isinstance(cls, ast.ClassDef) and (method := find_method(cls, "call")):
        return Signature.of(method.args).positional[1:]
    found = (s for base in library_bases(cls) for s in symbols(f"{base}.call", [era]))
    return next((symbol.signature.positional for symbol in found if symbol.signature), ())


def is_python_value(argument: Argument) -> bool:
    return infer(argument).may(lambda origin: must_be(origin, Kind.NUMBER | Kind.BOOL | Kind.TEXT))


@rule.on_subclass(LAYER)
def required_training(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    signature = Signature.of(method.args) if method else None
    if method is None or signature is None or era_of(cls).is_current:
        return
    required = [p for p in method.args.args if p.arg not in signature.defaults]
    names = [parameter.arg for parameter in required]
    if "training" not in names:
        return
    made = (call for name in mentions(cls) if cls in meanings(name) and (call := call_of(name)))
    index = names.index("training")
    if any(omits_training(use, index - 1) for call in made for use in uses(call)):
        edits = [
            replace(p, code("{p} = None" if p.annotation else "{p}=None", p=p))
            for p in required[index:]
        ]
        message = (
            "Keras no longer fills in training where a caller leaves it out; give it a default"
        )
        yield Finding(required[index], message, Fix(*edits))


@rule.on_call("tensorflow.logical_and", "tensorflow.constant")
def flag_as_tensor(call: Call) -> Iterator[Finding]:
    """YOLO's frozen normalization has `training = tf.logical_and(training, self.trainable)`."""
    targets, given = getattr(parent(call.node), "targets", []), call.node.args
    if list(map(dotted, targets)) != ["training"] or call.node.keywords:
        return
    method = layer_method(call.node, "call")
    if method and Signature.of(method.args).names("training") and len(given) in (1, 2):
        is_and = call.calls("tensorflow.logical_and")
        new = code("{a} and {b}", a=given[0], b=given[-1]) if is_and else given[0]
        message = "layers no longer take a tensor for training; use Python's booleans"
        yield Finding(call, message, Fix(replace(call, new)))


@rule.on_subclass(LAYER)
def unnamed_input(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "call")
    rest = method.args.vararg if method and len(method.args.args) == 1 else None
    if rest is None or rest.arg != "args" or era_of(cls).is_current or not has_build(cls):
        return
    name, reads = unused_name("inputs", cls), [parent(read) for read in reads_of(rest)]
    passed_on = [r for r in reads if isinstance(r, ast.Starred) and as_call(parent(r))]
    this = method.args.args[0]  # type: ignore[union-attr]
    edits = [replace(this, code(f"{{this}}, {name}", this=this))]
    edits += [insert_item(starred, name) for starred in passed_on]
    message = "build no longer gets the shape of an input that call takes in *args; name the input"
    yield Finding(rest, message, Fix(*edits) if len(passed_on) == len(reads) else None)


@rule.on_subclass(*RECURRENT, "keras.layers.MultiHeadAttention")
def inherited_shapes(cls: ast.ClassDef) -> Iterator[Finding]:
    """A method that takes several shapes now finds them by the names in `call`."""
    method = own_method(cls, "call") if not era_of(cls).is_current else None
    inherited = [name for name in FORWARDERS if not find_method(cls, name)]
    is_recurrent = derives_from(cls, *RECURRENT)
    wanted = ("sequences", "initial_state") if is_recurrent else ("query", "value", "key")
    if method and inherited and not set(wanted) <= set(parameters(cls)):
        cause = f"call must now take {' and '.join(wanted)} for the inherited {inherited[0]}"
        step = f"write your own {' and '.join(inherited)} to pass the shapes on"
        added = insert_before(method, code("\n\n".join(FORWARDERS[name] for name in inherited)))
        yield Finding(method, f"{cause}; {step}", Fix(added) if is_recurrent else None)


def has_build(cls: ast.ClassDef) -> bool:
    plain_bases = {canonical(LAYER), canonical(MODEL)}
    built_in = {canonical(base) for base in library_bases(cls) if derives_from(base, LAYER)}
    return bool(find_method(cls, "build") or built_in - plain_bases)


def omits_training(layer: ast.expr, position: int) -> bool:
    if call := call_of(layer):
        return Call(call).argument("training", position=position) is None
    above = parent(layer)
    holder = parent(above) if isinstance(above, ast.List) else above
    return isinstance(holder, ast.Call) and last_name(holder.func) in ("add", "Sequential")
