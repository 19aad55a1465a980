"""Follows a tensor of unknown rank through a pipeline, to the code that has to cope with it."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from codemods.domain.data.datasets import BATCHING, NESTING, SAME_ELEMENTS
from codemods.domain.data.shape_rules import BROADCASTING, SAME_SHAPE
from codemods.domain.data.shapes import Path, element_parameters, shape_of
from codemods.domain.graphs.tracing import entry_at, is_traced, mappings_of
from codemods.infer.callees import callees, constructors
from codemods.infer.callers import callers
from codemods.infer.calls import Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.instances import LAYER, MODEL, is_instance
from codemods.infer.parameters import passed
from codemods.infer.values import Value
from codemods.project.mentions import mentions
from codemods.project.names import meanings, qualified
from codemods.syntax.reaching import definitions_at, reads_of
from codemods.syntax.tree import (
    Function,
    call_of,
    contains,
    enclosing,
    function_of,
    last_name,
    module_of,
    parent,
    position,
    scope_of,
    statement_of,
    walk,
)

GIVE_A_SHAPE = ("reshape", "ensure_shape", "shape", "size", "rank", "print", "serialize_tensor")
NEED_THE_RANK = ("resize", "central_crop")
KERAS_METHODS = ("fit", "evaluate", "predict")
MAX_FOLLOWED = 500
ANY = "*"
"""In a path, a key or index that is not known."""


class Carried(NamedTuple):
    """How an expression holds the tensor."""

    path: Path = ()
    in_dataset: bool = False
    is_concrete: bool = False
    """It was fetched eagerly, so it has its real shape."""
    batch_axes: int = 0
    is_reshaped: bool = False
    is_padded: bool = False


@dataclass
class Journey:
    needs_rank: list[ast.AST] = field(default_factory=list)
    needs_sizes: list[tuple[ast.AST, int | None]] = field(default_factory=list)
    """Code that reads the size of one axis of the record, or of all where that is None."""
    models: list[tuple[Value, Carried]] = field(default_factory=list)
    """The models that it reaches, with its path in their input."""
    is_lost: bool = False
    """It goes somewhere that cannot be followed."""


Step = tuple[ast.AST, Carried]


def journey_of(tensor: ast.AST, carried: Carried | None = None) -> Journey:
    follower = _Follower(Journey())
    queue = [(tensor, carried or Carried())]
    for node, held in queue:
        queue += [step for step in follower.onward(node, held) if step not in queue]
        if len(queue) > MAX_FOLLOWED:
            follower.journey.is_lost = True
            break
    return follower.journey


@dataclass
class _Follower:
    journey: Journey

    def onward(self, node: ast.AST, held: Carried) -> Iterator[Step]:
        above, changed = parent(node), held._replace(is_reshaped=True)
        is_tensor = not held.path and not held.in_dataset
        match above:
            case ast.Assign(targets=targets):
                yield from (step for target in targets for step in self._bound(target, held))
            case ast.AnnAssign() | ast.NamedExpr() | ast.AugAssign():
                yield from self._bound(above.target, held)
            case ast.For() | ast.comprehension() if held.in_dataset:
                element = held._replace(in_dataset=False, is_concrete=not is_traced(node))
                yield from self._bound(above.target, element)
            case ast.For() | ast.comprehension() if held.path:
                yield from self._bound(above.target, held._replace(path=held.path[1:]))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                place = next(i for i, item in enumerate(items) if item is node)
                yield above, held._replace(path=(place, *held.path))
            case ast.Dict(keys=keys, values=values) if node in values:
                key = keys[next(i for i, value in enumerate(values) if value is node)]
                yield above, _under(key, held) if key else held
            case ast.DictComp(key=key, value=value) if value is node:
                yield above, _under(key, held)
            case ast.ListComp(elt=value) | ast.GeneratorExp(elt=value) if value is node:
                yield above, _under(None, held)
            case ast.Subscript(value=whole, slice=index) if whole is node:
                if is_tensor:
                    yield above, changed
                else:
                    yield from _picked(above, index, held)
            case ast.BinOp(left=left, op=op, right=right):
                other = shape_of(Value(right if left is node else left))
                yield above, changed if other or isinstance(op, ast.MatMult) else held
            case ast.UnaryOp() | ast.IfExp() | ast.Compare():
                yield above, held
            case ast.Return() | ast.Lambda() if function := function_of(node):
                yield from self._returned(function, held)
            case ast.Attribute(attr=name) if held.in_dataset and (call := call_of(above)):
                yield from self._dataset_method(Call(call), name, held)
            case ast.Attribute(attr="shape" | "get_shape") if is_tensor and not held.is_concrete:
                self._reads_shape(call_of(above) or above, held)
            case ast.Attribute(attr="pop" | "get") if held.path and (call := call_of(above)):
                yield from (step for key in call.args[:1] for step in _picked(call, key, held))
            case ast.Call() | ast.keyword() if not call_of(node):
                if taker := enclosing(node, ast.Call):
                    yield from self._argument(Call(taker), node, held)
            case ast.Starred() | ast.Yield() | ast.For() | ast.comprehension():
                self.journey.is_lost |= not held.is_concrete
            case ast.Attribute(attr="values" | "items" as view) if call := call_of(above):
                inside = (1, *held.path[1:]) if view == "items" else held.path[1:]
                yield call, held._replace(path=(ANY, *inside), is_reshaped=True)

    def _bound(self, target: ast.AST, held: Carried) -> Iterator[Step]:
        match target:
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                yield from self._unpacked(targets, held)
            case ast.Subscript(value=ast.Name() as whole, slice=key):
                reads = module_of(whole).reads(whole.id)
                later = [r for r in reads if position(r) > position(statement_of(whole))]
                later = [r for r in later if scope_of(r) is scope_of(whole)]
                later = [r for r in later if not contains(statement_of(whole), r)]
                inside = _under(key, held)
                yield from ((read, inside) for read in _until_shaped(later))
            case ast.Name() | ast.arg():
                yield from ((read, held) for read in _until_shaped(_reads(target)))
                for update in _updates_of(target):
                    yield from self._bound(update, held) if update is not target else []
            case ast.Attribute():
                yield from ((read, held) for read in mentions(target))

    def _unpacked(self, targets: Sequence[ast.AST], held: Carried) -> Iterator[Step]:
        for place, target in enumerate(targets):
            if held.path[:1] in ((place,), (ANY,)):
                yield from self._bound(target, held._replace(path=held.path[1:]))

    def _returned(self, function: Function, held: Carried) -> Iterator[Step]:
        mappings = mappings_of(function)
        is_seen = mappings or callers(function) or (entry_at(function) and not held.in_dataset)
        self.journey.is_lost |= not is_seen and not held.is_concrete
        for call in (frame.site.node for frame in callers(function)):
            leaves_graph = not held.in_dataset and not is_traced(call)
            yield call, held._replace(is_concrete=held.is_concrete or leaves_graph)
        for mapping in mappings:
            if mapping.method == "map" or (mapping.method in NESTING and held.in_dataset):
                yield mapping.node, held._replace(in_dataset=True)

    def _dataset_method(self, call: Call, name: str, held: Carried) -> Iterator[Step]:
        mapped = call.argument("map_func", position=0) if name == "map" else None
        if mapped and is_instance(mapped, LAYER):
            self._given_to_layer(mapped, call, held._replace(in_dataset=False))
        elif name in ("map", "filter", *NESTING):
            parameters, element = element_parameters(call), held._replace(in_dataset=False)
            self.journey.is_lost |= not parameters
            yield from self._bound(parameters[0], element) if len(parameters) == 1 else []
            yield from self._unpacked(parameters, element) if len(parameters) > 1 else []
        if name == "padded_batch" and not call.argument("padded_shapes", position=1):
            self.journey.needs_rank.append(call.node)
        elif name == "padded_batch":
            return
        if name in BATCHING:
            yield (
                call.node,
                held._replace(batch_axes=held.batch_axes + 1, is_padded=name != "batch"),
            )
        elif name == "enumerate":
            yield call.node, held._replace(path=(1, *held.path))
        elif name == "unbatch":
            yield call.node, held._replace(batch_axes=held.batch_axes - 1)
        elif name in SAME_ELEMENTS:
            yield call.node, held
        elif name not in ("map", "as_numpy_iterator", "cardinality", *NESTING):
            self.journey.is_lost = True

    def _reads_shape(self, shape: ast.AST, held: Carried) -> None:
        match reader := parent(shape):
            case ast.Subscript(slice=index) if isinstance(axis := constant(index), int):
                self.journey.needs_sizes.append((reader, None if held.is_reshaped else axis))
            case ast.Call(func=ast.Name("len")) | ast.Attribute(attr="rank" | "ndims"):
                self.journey.needs_rank.append(reader)
            case ast.Subscript() | ast.Attribute() | ast.Assign():
                self.journey.needs_sizes.append((shape, None))

    def _argument(self, call: Call, node: ast.AST, held: Carried) -> Iterator[Step]:
        if name := qualified(call.node.func):
            yield from self._library_argument(call, name, node, held)
        elif is_instance(call.at(call.node.func), LAYER):
            self._given_to_layer(call.at(call.node.func), call, held)
        elif frames := callees(call) or constructors(call):
            for frame in frames:
                for parameter in walk(frame.function.args, ast.arg):
                    if any(given.node is node for given in passed(frame, parameter.arg)):
                        yield from self._bound(parameter, held)
        elif call.method in (*KERAS_METHODS, "adapt") and call.receiver and held.in_dataset:
            self._given_to_keras(call, call.receiver, held)
        elif last_name(call.node.func) == "enumerate" and held.in_dataset:
            yield call.node, held._replace(path=(1, *held.path))
        elif last_name(call.node.func) == "dict" and isinstance(named := parent(node), ast.keyword):
            yield call.node, held._replace(path=(named.arg, *held.path)) if named.arg else held
        elif last_name(call.node.func) in ("iter", "concatenate", "tuple", "list", "dict"):
            yield call.node, held
        elif last_name(call.node.func) == "next":
            yield call.node, held._replace(in_dataset=False, is_concrete=not is_traced(node))
        elif call.method or last_name(call.node.func) not in dir(builtins):
            self.journey.is_lost |= not held.is_concrete

    def _library_argument(
        self, call: Call, name: str, node: ast.AST, held: Carried
    ) -> Iterator[Step]:
        last = name.rpartition(".")[2]
        if held.in_dataset and last == "zip":
            places = [i for i, given in enumerate(call.node.args) if given is node]
            path = (*places, *held.path) if len(call.node.args) > 1 else held.path
            yield call.node, held._replace(path=path)
        elif held.in_dataset:
            self.journey.is_lost = True
        elif last in NEED_THE_RANK and "image" in name and not held.is_concrete:
            self.journey.needs_rank.append(call.node)
            yield call.node, held._replace(is_reshaped=True)
        elif last == "unstack" and not call.argument("num") and not held.is_concrete:
            axis = constant(call.argument("axis")) if call.argument("axis") else 0
            self.journey.needs_sizes.append((call.node, axis if isinstance(axis, int) else None))
        elif last in SAME_SHAPE | BROADCASTING:
            yield call.node, held
        elif last.startswith("reduce_") and len(call.written) == 1:
            return
        elif last not in GIVE_A_SHAPE and name.startswith("tensorflow"):
            yield call.node, held._replace(path=(), is_reshaped=True)

    def _given_to_layer(self, layer: Value, call: Call, held: Carried) -> None:
        if is_instance(layer, MODEL):
            self.journey.models.append((layer, held))
        if not held.is_concrete:
            self.journey.needs_sizes.append((call.node, -1))

    def _given_to_keras(self, call: Call, model: Value, held: Carried) -> None:
        if call.method == "adapt":
            self.journey.needs_sizes.append((call.node, -1))
            return
        if held.path[:1] in ((1,), (2,)):
            self.journey.needs_rank += [call.node] * _runs_several_steps(call.node)
            return
        self.journey.models.append((model, held._replace(path=held.path[held.path[:1] == (0,) :])))
        if _runs_several_steps(call.node):
            self.journey.needs_sizes.append((call.node, -1))


def _under(key: ast.expr | None, held: Carried) -> Carried:
    """Under a key that varies, one call parses several features, and no model tells its shape."""
    if isinstance(known := constant(key), int | str):
        return held._replace(path=(known, *held.path))
    return held._replace(path=(ANY, *held.path), is_reshaped=True)


def _picked(result: ast.AST, key: ast.expr, held: Carried) -> Iterator[Step]:
    known = constant(key)
    if held.path and (known is UNKNOWN or held.path[0] in (known, ANY)):
        is_sure = known == held.path[0]
        yield result, held._replace(path=held.path[1:], is_reshaped=held.is_reshaped or not is_sure)


def _runs_several_steps(place: ast.AST) -> bool:
    """With `steps_per_execution`, Keras fetches its batches inside the graph."""
    module = module_of(place)
    modules = module.project.mentioning("steps_per_execution", near=module)
    options = (k for m in modules for k in m.nodes(ast.keyword) if k.arg == "steps_per_execution")
    return any(constant(option.value) not in (1, None) for option in options)


def _reads(binding: ast.AST) -> list[ast.expr]:
    if function_of(binding):
        return [*reads_of(binding)]
    return [mention for mention in mentions(binding) if binding in meanings(mention)]


def _updates_of(binding: ast.AST) -> list[ast.expr]:
    """The targets of statements like `image /= 255`, which read the binding too."""
    name = getattr(binding, "id", None) or getattr(binding, "arg", "")
    later = [b for b in scope_of(binding).bindings.get(name, []) if position(b) > position(binding)]
    updates = [b for b in later if isinstance(b, ast.Name) and isinstance(parent(b), ast.AugAssign)]
    return [update for update in updates if binding in definitions_at(update, name)]


def _until_shaped(reads: Sequence[ast.expr]) -> Sequence[ast.expr]:
    """The reads that come before a call to `set_shape`."""
    for place, read in enumerate(reads):
        above = parent(read)
        member = parent(above) if isinstance(above, ast.Subscript) else above
        if getattr(member, "attr", None) == "set_shape":
            return reads[:place]
    return reads
