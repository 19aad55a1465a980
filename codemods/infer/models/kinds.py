"""What kind of thing a value is: the one answer to "is it a number, a tensor, a weight?"."""

import ast
import operator
from collections.abc import Iterable
from functools import reduce

from codemods.api.aliases import canonical, is_class, is_tensorflow, symbols
from codemods.infer.callees import is_partial, project_class
from codemods.infer.calls import Call
from codemods.infer.containers import container_kind
from codemods.infer.models.injected import option_type
from codemods.infer.models.instances import LAYER, LOSS, METRIC, OPTIMIZER, SCHEDULE, is_instance
from codemods.infer.models.kind_table import GET_WEIGHTS, result_kinds
from codemods.infer.models.kind_table import Kind as Kind
from codemods.infer.models.kind_table import listed as listed
from codemods.infer.models.python import builtin
from codemods.infer.models.reach import Rarity, may_reach
from codemods.infer.solver import infer
from codemods.infer.values import Value, is_cut_short
from codemods.project.classes import class_of_method, derives_from
from codemods.project.names import qualified
from codemods.project.queries import current_query
from codemods.syntax.implied import Each
from codemods.syntax.tree import FUNCTIONS, function_of, is_implied, module_of, walk

LAST_DEPTH, MAX_STEPS = 15, 200


LITERALS: dict[type, Kind] = {
    type(None): Kind.NONE,
    bool: Kind.BOOL,
    int: Kind.INT,
    float: Kind.FLOAT,
    str: Kind.TEXT,
    bytes: Kind.TEXT,
    list: Kind.LIST,
    tuple: Kind.TUPLE,
    dict: Kind.DICT,
}
TENSORS = Kind.TENSOR | Kind.VARIABLE
RARE: dict[Kind, list[Rarity]] = {
    Kind.TF_VARIABLE: ["variables"],
    Kind.WEIGHT: ["weights"],
    Kind.VARIABLE: ["variables", "weights"],
}


def may_be(value: Value | ast.AST, kind: Kind) -> bool:
    """Whether anything shows that it is of this kind at times: enough for a finding."""
    node = value.node if isinstance(value, Value) else value
    if kind in RARE and not any(may_reach(node, what) for what in RARE[kind]):
        # One from outside the project still may, so an argument stays open to that doubt.
        current_query().asked += [] if is_implied(node) else [node]
        return False
    return bool(kind_of(value, _start_for(kind)) & kind)


def must_be(value: Value | ast.AST, kind: Kind) -> bool:
    """Whether it is sure to be of this kind, or of one of these: what a safe fix needs."""
    return kind_of(value, _start_for(kind)) in kind


def _start_for(kind: Kind) -> int:
    """No computation gives a variable or None, so for those no operand need be traced."""
    return LAST_DEPTH if kind in Kind.VARIABLE | Kind.NONE else 0


def kind_of(value: Value | ast.AST, depth: int = 0) -> Kind:
    """All the kinds that it may be, with UNKNOWN among them unless that is the whole list."""
    running = current_query()
    if depth == 0:
        running.memo[kind_of] = running.steps_taken + MAX_STEPS
    elif depth > LAST_DEPTH or (depth < LAST_DEPTH and running.steps_taken > running.memo[kind_of]):
        return Kind.UNKNOWN
    return _union(_remembered(origin, depth + 1) for origin in infer(value))


def operands(value: Value) -> list[Value]:
    """What an operator works on. A test of identity or membership only looks at its operands."""
    match value.node:
        case ast.BinOp(left, _, right):
            return [value.at(left), value.at(right)]
        case ast.UnaryOp(operand=operand):
            return [value.at(operand)]
        case ast.Compare(left, [op, *_], others):
            is_look = isinstance(op, ast.Is | ast.IsNot | ast.In | ast.NotIn)
            return [] if is_look else [value.at(side) for side in (left, *others)]
    return []


def is_weight(value: Value | ast.AST) -> bool:
    """Whether the value is one of Keras's variables, unless it is a placeholder such as None."""
    kind = kind_of(value, LAST_DEPTH)
    return Kind.WEIGHT in kind and kind in Kind.WEIGHT | Kind.NONE | Kind.BOOL | Kind.NUMBER


def is_weight_list(value: Value | ast.AST) -> bool:
    """Whether the value may be a layer's list of weights, such as `model.trainable_variables`."""
    return infer(value).may(_is_weight_list)


def _is_weight_list(origin: Value) -> bool:
    match origin.node:
        case ast.Attribute(owner, name) if name in listed("weight_lists"):
            return is_instance(origin.at(owner), LAYER)
        case ast.Attribute(attr=name):
            return name in listed("keras_weight_lists")
        case ast.Subscript(ast.Attribute() as whole, ast.Slice()):
            return _is_weight_list(origin.at(whole))
    return False


def _union(kinds: Iterable[Kind]) -> Kind:
    return reduce(operator.or_, kinds, Kind(0))


def _remembered(origin: Value, depth: int) -> Kind:
    if is_cut_short(origin):
        return Kind.UNKNOWN
    memo, key = current_query().memo, (Kind, origin, depth > LAST_DEPTH)
    if key not in memo:
        memo[key] = Kind(0)  # In a loop, a value made from itself adds no kind of its own.
        memo[key] = _kind(origin, depth) or Kind.UNKNOWN
    found: Kind = memo[key]
    return found


def _kind(origin: Value, depth: int) -> Kind:
    match node := origin.node:
        case ast.Constant(literal):
            return LITERALS.get(type(literal), Kind.OBJECT)
        case ast.JoinedStr():
            return Kind.TEXT
        case ast.ClassDef():
            return Kind.CLASS
        case _ if isinstance(node, FUNCTIONS) or is_partial(node):
            return Kind.FUNCTION
        case ast.BinOp() | ast.UnaryOp() | ast.Compare() if depth > LAST_DEPTH:
            return Kind.UNKNOWN
        case _ if declared := option_type(origin):
            return result_kinds().get(declared, Kind.UNKNOWN)
        case _ if name := qualified(node):
            return _of_name(name)
        case ast.UnaryOp() | ast.Compare():
            return _of_test(origin, depth)
        case _ if (held := container_kind(origin)) in LITERALS:
            return LITERALS[held]
        case ast.BinOp(op=op):
            if isinstance(op, ast.Div) and module_of(node).was_python_2:
                op = ast.FloorDiv()
            return _arithmetic([kind_of(side, depth) for side in operands(origin)], op)
        case ast.Call():
            return _of_result(Call(node, origin.frame), depth)
        case ast.Attribute(owner, name):
            return _of_attribute(origin.at(owner), name)
        case ast.Subscript(whole, index):
            return _of_part(origin.at(whole), isinstance(index, ast.Slice | ast.Tuple), depth)
        case Each(whole):
            return _of_part(origin.at(whole), False, depth)
        case ast.arg():
            return _of_parameter(node)
    return Kind.UNKNOWN


def _of_name(name: str) -> Kind:
    kinds = {symbol.kind for symbol in symbols(name)}
    return (
        Kind.CLASS if "class" in kinds else Kind.FUNCTION if "function" in kinds else Kind.UNKNOWN
    )


def _of_test(origin: Value, depth: int) -> Kind:
    kinds = [kind_of(part, depth) for part in operands(origin)]
    if isinstance(origin.node, ast.UnaryOp) and not isinstance(origin.node.op, ast.Not):
        return _arithmetic(kinds, ast.Add())
    found = _arithmetic(kinds, ast.Add()) if kinds else Kind.BOOL
    plain = found & ~(Kind.TENSOR | Kind.ARRAY | Kind.UNKNOWN)
    return found & ~plain | (Kind.BOOL if plain else Kind(0))


def _arithmetic(sides: list[Kind], op: ast.operator) -> Kind:
    """A side that is not known at all is taken to be no wider than the other."""
    sides = [side for side in sides if side]
    first, *others = sides or [Kind(0)]
    if not others:
        return _union(_promoted(one, Kind.BOOL, op) for one in first)
    rest = _arithmetic(others, ast.Add())
    return _union(_promoted(left, right, op) for left in first for right in rest)


def _promoted(left: Kind, right: Kind, op: ast.operator) -> Kind:
    both = left | right
    doubt = both & Kind.UNKNOWN
    if both & TENSORS:
        return Kind.TENSOR
    if both & Kind.ARRAY:
        return Kind.ARRAY | doubt
    if shown := both & (Kind.TEXT | Kind.SEQUENCE):
        return Kind.UNKNOWN if isinstance(op, ast.Div) else shown
    if both & Kind.FLOAT or isinstance(op, ast.Div):
        return Kind.FLOAT | doubt
    return Kind.INT | doubt if both & (Kind.INT | Kind.BOOL) else Kind.UNKNOWN


def _of_result(call: Call, depth: int) -> Kind:
    func = call.node.func
    named = qualified(func) or builtin(func)
    name = canonical(named) if named else f".{call.method}"
    if project_class(call):
        return Kind.OBJECT
    if kind := result_kinds().get(name):
        return kind
    if name in listed("arithmetic") and call.written:
        return _of_arithmetic_call(name, call, depth)
    if name in listed("floating") and call.written:
        return _arithmetic([kind_of(call.written[0], depth), Kind.FLOAT], ast.Mult())
    if name in listed("keeping") and call.receiver:
        kept = kind_of(call.receiver, depth) & (Kind.ARRAY | Kind.TENSOR | Kind.UNKNOWN)
        return kept | Kind.ARRAY if Kind.UNKNOWN in kept else kept
    if library := named or call.name:
        if is_tensorflow(library) and call.method != "__call__" and (named or not call.method):
            return Kind.OBJECT if is_class(library) else Kind.TENSOR
        if library.startswith("numpy."):
            return Kind.ARRAY
    is_applied = not named and is_instance(call.at(func), LAYER, LOSS, METRIC, SCHEDULE)
    return Kind.TENSOR if is_applied else Kind.UNKNOWN


def _of_arithmetic_call(name: str, call: Call, depth: int) -> Kind:
    if name == "round" and len(call.written) == 1:
        return Kind.INT
    given = [call.written[0].each()] if name == "sum" else call.written[: 1 + (name == "pow")]
    return _arithmetic([kind_of(part, depth) for part in given], ast.Add())


def _of_attribute(owner: Value, name: str) -> Kind:
    if name in listed("optimizer_variables") and is_instance(owner, OPTIMIZER):
        return Kind.WEIGHT
    if name in listed("layer_weights") and is_instance(owner, LAYER):
        return Kind.WEIGHT
    if name in ("input", "output") and is_instance(owner, LAYER):
        return Kind.TENSOR | Kind.LIST
    return Kind.LIST if _is_weight_list(owner.member(name)) else Kind.UNKNOWN


def _of_part(whole: Value, is_range: bool, depth: int) -> Kind:
    if not is_range and is_weight_list(whole):
        return Kind.WEIGHT
    if not is_range and infer(whole).must(_gives_sizes):
        return Kind.INT
    kind = kind_of(whole, depth)
    kept = kind & (Kind.ARRAY | Kind.TEXT | (Kind.SEQUENCE if is_range else Kind(0)))
    found = kept | (Kind.TENSOR if kind & TENSORS else Kind(0))
    return found if kind in kept | TENSORS else found | Kind.UNKNOWN


def _gives_sizes(origin: Value) -> bool:
    match origin.node:
        case ast.Attribute(attr="shape") | ast.Call(ast.Attribute(attr="int_shape" | "as_list")):
            return True
    return isinstance(origin.node, ast.Call) and builtin(origin.node.func) == "range"


def _of_parameter(parameter: ast.arg) -> Kind:
    """What TensorFlow gives to a function that it calls."""
    function = function_of(parameter)
    if not isinstance(function, ast.FunctionDef):
        return Kind.UNKNOWN
    cls = class_of_method(function) if function.name == "__call__" else None
    if cls and parameter in function.args.args[1:2] and derives_from(cls, *GET_WEIGHTS):
        return Kind.WEIGHT | Kind.UNKNOWN
    keywords = walk(function.decorator_list, ast.keyword)
    has_signature = any(keyword.arg == "input_signature" for keyword in keywords)
    return Kind.TENSOR if has_signature else Kind.UNKNOWN
