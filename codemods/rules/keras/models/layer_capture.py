"""A layer reads a symbolic tensor that was not passed to it.

That worked while all tensors were part of one TensorFlow graph. Today the layer runs at each step,
when the tensor has no value. Where the layer is made and called in one place, the tensor becomes a
further input of a `Lambda`, or a further parameter of `call`. Other layers are reported.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.captures import captures_in
from codemods.domain.keras.symbolic_flow import wiring_in
from codemods.edits import add_argument, add_parameter, code, rename, replace
from codemods.infer.callers import callers
from codemods.infer.calls import Call
from codemods.infer.models.symbolic import is_symbolic_tensor
from codemods.infer.placement import is_pure, means_the_same_at, unused_name
from codemods.infer.uses import uses
from codemods.project.classes import own_method, subclasses
from codemods.project.mentions import mentions
from codemods.project.names import refers_to
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.scopes import inner_scope
from codemods.syntax.tree import call_of, contains, enclosing, function_of, parent, text_of, walk

rule = Rule("layer-capture", __doc__)


@rule.on_module
def captured(module: Module) -> Iterator[Finding]:
    reads = [read for read in wiring_in(module).in_layers if needs_its_value(read)]
    for read in reads:
        cause = (
            f"a layer reads the symbolic tensor {text_of(read)}, which has no value at that time"
        )
        yield Finding(
            read,
            f"{cause}; pass it to the layer as an input",
            as_inputs(read, reads) or as_arguments(read),
        )


def needs_its_value(read: ast.expr) -> bool:
    above = parent(read)
    if isinstance(above, ast.Call):
        return not refers_to(
            above.func, "keras.backend.int_shape", "keras.ops.ndim", "keras.ops.dtype"
        )
    return not (isinstance(above, ast.Attribute) and above.attr in ("shape", "dtype"))


def as_inputs(read: ast.expr, reads: list[ast.expr]) -> Fix | None:
    """Turn `Lambda(lambda a: a * b)(x)` into `Lambda(lambda inputs: ...)([x, b])`."""
    function = function_of(read)
    layer = parent(function) if isinstance(function, ast.Lambda) else None
    call = call_of(layer) if isinstance(layer, ast.Call) else None
    if not (call and isinstance(function, ast.Lambda) and isinstance(layer, ast.Call)):
        return None
    own = [other for other in reads if contains(function, other)]
    is_plain = len(walk(function.args, ast.arg)) == len(function.args.args) == len(call.args) == 1
    if not is_plain or not Call(layer).arguments.keys() <= {"function", "name"}:
        return None
    if not all(is_symbolic_tensor(t) and is_pure(t) for t in own) or call.keywords:
        return None
    if not all(means_the_same_at(other, call) for other in own):
        return None
    name, texts = unused_name("tensors", call), list(dict.fromkeys(map(text_of, own)))
    parameter = function.args.args[0]
    return Fix(
        rename(parameter, name),
        *(replace(use, f"{name}[0]") for use in reads_of(parameter)),
        *(replace(other, f"{name}[{texts.index(text_of(other)) + 1}]") for other in own),
        replace(call.args[0], code("[{first}, {others}]", first=call.args[0], others=texts)),
    )


def as_arguments(read: ast.expr) -> Fix | None:
    """Hand the tensors down from the layer's one call, under the names that they already have."""
    cls = enclosing(read, ast.ClassDef)
    method = own_method(cls, "call") if cls else None
    if not (cls and method) or subclasses(cls) or "mask" in inner_scope(method).bindings:
        return None
    made = [call_of(use) for use in uses(cls) if not contains(cls, use)]
    site = call_of(made[0]) if len(made) == 1 and made[0] else None
    captures = captures_in(method)
    needed = list(filter(needs_its_value, captures.reads))
    names = [name.id for name in needed if isinstance(name, ast.Name)]
    if site is None or read not in needed or len(names) < len(needed):
        return None
    if not all(is_symbolic_tensor(name) and means_the_same_at(name, site) for name in needed):
        return None
    chain = [f for f in dict.fromkeys(captures.functions) if isinstance(f, ast.FunctionDef)]
    calls = [frame.site.node for function in chain for frame in callers(function)]
    is_private = all(any(contains(function, call) for function in chain) for call in calls)
    is_private &= all(call_of(name) for f in chain if f is not method for name in mentions(f))
    is_plain = all(contains(cls, f) and not f.args.defaults and not f.args.vararg for f in chain)
    is_free = not any(name in inner_scope(f).bindings for f in chain for name in names)
    if not (is_private and is_plain and is_free) or len(chain) < len({*captures.functions}):
        return None
    names = list(dict.fromkeys(names))
    takers = [Call(call) for call in dict.fromkeys([site, *calls]) if isinstance(call, ast.Call)]
    return Fix(
        *(add_parameter(function, name) for function in chain for name in names),
        *(add_argument(call, name, name) for call in takers for name in names),
    )
