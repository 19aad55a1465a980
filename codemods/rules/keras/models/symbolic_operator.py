"""Some of Python's operators treat a symbolic Keras tensor differently today.

`==` no longer compares the items, and gives one plain `False`. A NumPy value is refused on the left
of an operator, and on the right it turns the result into float64. A list is refused. A shape tensor
can be neither unpacked nor sliced without `...`, and no index may itself be symbolic.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.symbolic_flow import tensors_in
from codemods.edits import Code, code, replace
from codemods.infer import infer
from codemods.infer.calls import as_call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.models.symbolic import is_size, is_symbolic, is_symbolic_tensor, op_name
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import parent, text_of

rule = Rule("symbolic-operator", __doc__)

TESTS = (ast.If, ast.IfExp, ast.While, ast.Assert, ast.BoolOp, ast.comprehension)
ARRAYS = ("array", "asarray", "ones", "zeros", "eye", "arange", "linspace", "full", "load")
SCALAR_MATH = ("sqrt", "log", "log2", "log10", "exp", "power", "float32", "float64")


@rule.on_module
def operators(module: Module) -> Iterator[Finding]:
    for tensor in tensors_in(module, is_operation):
        match above := parent(tensor):
            case ast.Compare(ops=[ast.Eq()]):
                yield from equality(above)
            case ast.BinOp(left=left, right=right):
                other = right if left is tensor else left
                yield from numpy_operand(other, tensor, left is tensor)
                yield from listed_operand(other, tensor)
            case ast.Subscript(slice=ast.Slice() as key) if infer(tensor).may(is_shape):
                fix = for_tensors(
                    tensor, above, code("{x}[{key}, ...]", x=tensor, key=text_of(key))
                )
                yield Finding(above, "a symbolic tensor refuses a lone slice; add `...`", fix)
            case ast.Subscript(ctx=ast.Load(), slice=key) if above.value is tensor:
                if any(map(is_worked_out, bounds(key))):
                    yield Finding(
                        key, "an index may no longer be symbolic; use tf.gather or tf.slice"
                    )
            case ast.Assign(targets=[ast.Tuple() | ast.List()]) if infer(tensor).may(is_shape):
                fix = for_tensors(tensor, tensor, code("$tensorflow.unstack({x})", x=tensor))
                yield Finding(tensor, "a symbolic tensor cannot be unpacked; use tf.unstack", fix)


def is_operation(node: ast.AST | None) -> bool:
    match node:
        case ast.Subscript(whole, ast.Slice()) | ast.Assign([ast.Tuple() | ast.List()], whole) if (
            infer(whole).may(is_shape)
        ):
            return True
        case ast.Subscript(slice=key):
            return any(map(is_worked_out, bounds(key)))
    return isinstance(node, ast.Compare | ast.BinOp)


def is_shape(origin: Value) -> bool:
    return op_name(origin.node) == "shape"


def for_tensors(shape: ast.expr, old: ast.expr, new: Code) -> Fix | None:
    """The new code would not do for a shape that is a tuple at times."""
    return Fix(replace(old, new)) if infer(shape).must(is_shape) else None


def bounds(key: ast.expr) -> list[ast.expr]:
    if isinstance(key, ast.Tuple):
        return [bound for part in key.elts for bound in bounds(part)]
    return list(filter(None, [key.lower, key.upper])) if isinstance(key, ast.Slice) else [key]


def is_worked_out(index: ast.expr) -> bool:
    """What a loop takes from a model's outputs may be no tensor but a key of their dict."""
    made = (f for f in infer(index) if isinstance(f.node, ast.Call) or is_size(f))
    return any(map(is_symbolic, made))


def equality(test: ast.Compare) -> Iterator[Finding]:
    """In a condition, or against a string or None, the code only asks which tensor this is."""
    left, right, above = test.left, test.comparators[0], parent(test)
    is_negated = isinstance(above, ast.UnaryOp) and isinstance(above.op, ast.Not)
    if isinstance(above, TESTS) or is_negated or era_of(test).is_tf1 or era_of(test).is_current:
        return
    if not any(must_be(side, Kind.TEXT | Kind.NONE) for side in (left, right)):
        fix = Fix(replace(test, code("$keras.ops.equal({left}, {right})", left=left, right=right)))
        message = "== on a symbolic Keras tensor now gives one plain False; use keras.ops.equal"
        yield Finding(test, message, fix, silent=True)


def numpy_operand(operand: ast.expr, tensor: ast.expr, on_the_right: bool) -> Iterator[Finding]:
    is_refused = promotes if on_the_right else is_numpys
    if (on_the_right and not era_of(operand).is_legacy) or not infer(operand).may(is_refused):
        return
    fix: Fix | None
    if infer(operand).must(is_scalar):
        fix = Fix(replace(operand, code("float({number})", number=operand)))
    elif is_symbolic(operand):
        fix = None
    elif is_pure(tensor):
        new = code("$tensorflow.cast({array}, {x}.dtype)", array=operand, x=tensor)
        fix = Fix(replace(operand, new))
    elif on_the_right:
        return
    else:
        new = code('$tensorflow.cast({array}, "float32")', array=operand)
        fix = Fix(replace(operand, new), assumes="the tensor is float32")
    effect = (
        "now turns a symbolic tensor into float64" if on_the_right else "refuses a symbolic tensor"
    )
    message = f"a NumPy operand {effect}; give it the tensor's type"
    yield Finding(operand, message, fix, silent=on_the_right)


def listed_operand(operand: ast.expr, tensor: ast.expr) -> Iterator[Finding]:
    known = constant(operand)
    is_numbers = isinstance(known, tuple) and known and all(type(n) in (int, float) for n in known)
    if is_numbers and is_symbolic_tensor(tensor) and not may_be(tensor, Kind.CONTAINER):
        if not is_size(tensor) and not era_of(operand).is_current:
            new = code('$tensorflow.constant({numbers}, "float32")', numbers=operand)
            fix = Fix(replace(operand, new), assumes="the tensor is float32")
            yield Finding(operand, "a symbolic tensor refuses a list; make a tensor of it", fix)


def numpy_name(origin: Value) -> str | None:
    name = qualified(origin.node.func) if isinstance(origin.node, ast.Call) else None
    package, _, last = (name or "").partition(".")
    return last if package == "numpy" and last in (*ARRAYS, *SCALAR_MATH) else None


def is_numpys(origin: Value) -> bool:
    """Some of NumPy's other functions give Python's own numbers, which a tensor still takes."""
    is_derived = isinstance(origin.node, ast.BinOp) or (
        isinstance(origin.node, ast.Call) and not qualified(origin.node.func)
    )
    return numpy_name(origin) is not None or (is_derived and must_be(origin, Kind.ARRAY))


def promotes(origin: Value) -> bool:
    call = as_call(origin)
    return bool(call and numpy_name(call) not in (None, "float32") and not call.argument("dtype"))


def is_scalar(origin: Value) -> bool:
    call = as_call(origin)
    if call is None or numpy_name(call) not in SCALAR_MATH:
        return must_be(origin, Kind.NUMBER)
    return all(must_be(argument, Kind.NUMBER) for argument in call.written)
