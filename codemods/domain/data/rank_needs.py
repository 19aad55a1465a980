"""The code that has to cope with a tensor of unknown rank.

`flows_to` follows the tensor through Python. This adds the steps through ops and datasets.
"""

import ast
import sys
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from codemods.domain.data.datasets import BATCHING, NESTING, SAME_ELEMENTS
from codemods.domain.data.shape_rules import BROADCASTING, SAME_SHAPE
from codemods.domain.data.shapes import element_parameters, shape_of, shape_setter
from codemods.domain.graphs.tracing import entry_at, is_traced, mappings_of
from codemods.infer.callees import constructors, entered
from codemods.infer.callers import callers
from codemods.infer.calls import Call
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.flows import flows_to
from codemods.infer.holding import RESULT, Path
from codemods.infer.keys import ANY
from codemods.infer.models.instances import LAYER, MODEL, is_instance
from codemods.infer.models.python import builtin, change_by, result_of
from codemods.infer.records import record_fields
from codemods.infer.values import Reason, Value
from codemods.project.names import qualified
from codemods.syntax.tree import Function, call_given, call_of, function_of, module_of, parent

NEED_NO_SHAPE = (
    *("reshape", "ensure_shape", "shape", "size", "rank", "print"),
    *("serialize_tensor", "parse_tensor"),
)
NEED_THE_RANK = ("resize", "central_crop")
KERAS_METHODS = ("fit", "evaluate", "predict", "adapt")
MAX_FOLLOWED = 1000
ELEMENT = sys.maxsize
"""In a path, an element of a dataset. To Python's loops that is an item like any other."""


class State(NamedTuple):
    """What has happened to the tensor on its way."""

    is_concrete: bool = False
    """It was fetched eagerly, so it has its real shape."""
    batch_axes: int = 0
    is_reshaped: bool = False
    is_padded: bool = False


@dataclass
class RankNeeds:
    rank: list[ast.AST] = field(default_factory=list)
    sizes: list[tuple[ast.AST, int | None]] = field(default_factory=list)
    """Code that reads the size of one axis of the record, or of all where that is None."""
    models: list[tuple[Value, Path, State]] = field(default_factory=list)
    """The models that it reaches, with its path in their input."""
    has_gap: bool = False
    """It goes somewhere that cannot be followed."""


def rank_needs(holder: ast.AST, path: Path = ()) -> RankNeeds:
    finder = _Finder([(holder, path, State())])
    for node, inside, state in finder.starts:
        flow = flows_to(node, inside=inside, visit=partial(finder.visit, state))
        finder.needs.has_gap |= flow.gap is Reason.BUDGET
    return finder.needs


@dataclass
class _Finder:
    starts: list[tuple[ast.AST, Path, State]]
    needs: RankNeeds = field(default_factory=RankNeeds)
    seen: set[tuple[ast.AST, Path, State]] = field(default_factory=set)

    def follow(self, node: ast.AST, path: Path, state: State) -> None:
        self.starts.append((node, path, state))

    def visit(self, state: State, node: ast.expr, path: Path) -> tuple[()] | None:
        if (node, path, state) in self.seen or shape_setter(node, path):
            return None
        self.seen.add((node, path, state))
        if len(self.seen) > MAX_FOLLOWED:
            self.needs.has_gap = True
            return None
        if RESULT in path:
            return ()
        now = state._replace(
            is_concrete=state.is_concrete or (ELEMENT not in path and not is_traced(node)),
            is_reshaped=state.is_reshaped or _has_varying_key(node, path),
        )
        if now != state:
            self.follow(node, path, now)
            return None
        return () if self._is_handed_on(node, path, state) else None

    def _is_handed_on(self, node: ast.expr, path: Path, state: State) -> bool:
        """Note what takes the value. It is true where Python itself takes it further."""
        above = parent(node)
        if isinstance(above, ast.Return | ast.Lambda) and (function := function_of(node)):
            self._returned(function, path, state)
        elif isinstance(above, ast.Yield):
            self.needs.has_gap |= not state.is_concrete
        elif call := call_given(node):
            return self._argument(Call(call), node, path, state)
        elif isinstance(above, ast.Attribute) and path[:1] == (ELEMENT,):
            if call := call_of(above):
                self._dataset_method(Call(call), path[1:], state)
            return False
        elif not path:
            self._operand(node, state)
        return True

    def _operand(self, node: ast.expr, state: State) -> None:
        reshaped = state._replace(is_reshaped=True)
        match above := parent(node):
            case ast.Subscript(whole, ctx=ast.Load()) if whole is node:
                self.follow(above, (), reshaped)
            case ast.BinOp(left, op, right) | ast.AugAssign(left, op, right):
                other = shape_of(Value(left if right is node else right))
                result = left if isinstance(above, ast.AugAssign) else above
                self.follow(result, (), reshaped if other or type(op) is ast.MatMult else state)
            case ast.UnaryOp() | ast.Compare():
                self.follow(above, (), state)
            case ast.Attribute(attr="shape" | "get_shape") if not state.is_concrete:
                self._reads_shape(call_of(above) or above, state)
            case ast.Starred() | ast.For() | ast.comprehension():
                self.needs.has_gap |= not state.is_concrete

    def _reads_shape(self, shape: ast.AST, state: State) -> None:
        match reader := parent(shape):
            case ast.Subscript(slice=index) if isinstance(axis := constant(index), int):
                self.needs.sizes.append((reader, None if state.is_reshaped else axis))
            case ast.Call(func=ast.Name("len")) | ast.Attribute(attr="rank" | "ndims"):
                self.needs.rank.append(reader)
            case ast.Subscript() | ast.Attribute() | ast.Assign():
                self.needs.sizes.append((shape, None))

    def _returned(self, function: Function, path: Path, state: State) -> None:
        mappings, is_dataset = mappings_of(function), path[:1] == (ELEMENT,)
        is_taken = mappings or callers(function) or (entry_at(function) and not is_dataset)
        self.needs.has_gap |= not is_taken and not state.is_concrete
        for mapping in mappings:
            if mapping.method == "map" or (mapping.method in NESTING and is_dataset):
                self.follow(mapping.node, (ELEMENT, *path[is_dataset:]), state)

    def _dataset_method(self, call: Call, element: Path, state: State) -> None:
        name, axes = call.method, state.batch_axes
        if name in ("map", "filter", *NESTING):
            self._mapped(call, element, state)
        if name == "padded_batch":
            if call.argument("padded_shapes", position=1):
                return
            self.needs.rank.append(call.node)
        if name in BATCHING:
            batched = state._replace(batch_axes=axes + 1, is_padded=name != "batch")
            self.follow(call.node, (ELEMENT, *element), batched)
        elif name == "unbatch":
            self.follow(call.node, (ELEMENT, *element), state._replace(batch_axes=axes - 1))
        elif name == "enumerate":
            self.follow(call.node, (ELEMENT, 1, *element), state)
        elif name in SAME_ELEMENTS:
            self.follow(call.node, (ELEMENT, *element), state)
        elif name not in ("map", "as_numpy_iterator", "cardinality", *NESTING):
            self.needs.has_gap = True

    def _mapped(self, call: Call, element: Path, state: State) -> None:
        mapped = call.argument("map_func", position=0)
        if mapped and is_instance(mapped, LAYER):
            self._given_to_layer(mapped, call, element, state)
            return
        parameters = element_parameters(call)
        self.needs.has_gap |= not parameters
        for place, parameter in enumerate(parameters):
            if len(parameters) == 1:
                self.follow(parameter, element, state)
            elif element[:1] in ((place,), (ANY,)):
                self.follow(parameter, element[1:], state)

    def _argument(self, call: Call, node: ast.expr, path: Path, state: State) -> bool:
        func, is_dataset = call.node.func, path[:1] == (ELEMENT,)
        if is_dataset and (builtin(func) == "iter" or call.method == "concatenate"):
            self.follow(call.node, path, state)
        elif is_dataset and builtin(func) == "enumerate":
            self.follow(call.node, (ELEMENT, 1, *path[1:]), state)
        elif builtin(func) or result_of(call):
            return True
        elif name := qualified(func):
            self._library_argument(call, name, node, path, state)
        elif is_instance(call.at(func), LAYER):
            self._given_to_layer(call.at(func), call, path, state)
        elif entered(call) or constructors(call) or record_fields(call) or change_by(call.node):
            return True
        elif is_dataset and call.method in KERAS_METHODS and call.receiver:
            self._given_to_keras(call, call.receiver, path[1:], state)
        else:
            self.needs.has_gap |= not state.is_concrete
        return False

    def _library_argument(
        self, call: Call, name: str, node: ast.expr, path: Path, state: State
    ) -> None:
        last, given = name.rpartition(".")[2], call.node.args
        if ELEMENT in path and last == "zip":
            place = (given.index(node),) if node in given and len(given) > 1 else ()
            element = (key for key in path if key != ELEMENT)
            self.follow(call.node, (ELEMENT, *place, *element), state)
        elif ELEMENT in path:
            self.needs.has_gap = True
        elif last in NEED_THE_RANK and "image" in name and not state.is_concrete:
            self.needs.rank.append(call.node)
            self.follow(call.node, path, state._replace(is_reshaped=True))
        elif last == "unstack" and not call.argument("num") and not state.is_concrete:
            axis = constant(call.argument("axis")) if call.argument("axis") else 0
            self.needs.sizes.append((call.node, axis if isinstance(axis, int) else None))
        elif last in SAME_SHAPE | BROADCASTING:
            self.follow(call.node, path, state)
        elif last.startswith("reduce_") and len(call.written) == 1:
            return
        elif last not in NEED_NO_SHAPE and name.startswith("tensorflow"):
            self.follow(call.node, (), state._replace(is_reshaped=True))

    def _given_to_layer(self, layer: Value, call: Call, path: Path, state: State) -> None:
        if is_instance(layer, MODEL):
            self.needs.models.append((layer, path, state))
        if not state.is_concrete:
            self.needs.sizes.append((call.node, -1))

    def _given_to_keras(self, call: Call, model: Value, element: Path, state: State) -> None:
        if call.method == "adapt":
            self.needs.sizes.append((call.node, -1))
        elif element[:1] not in ((1,), (2,)):
            self.needs.models.append((model, element[element[:1] == (0,) :], state))
            if _runs_several_steps(call.node):
                self.needs.sizes.append((call.node, -1))
        elif _runs_several_steps(call.node):
            self.needs.rank.append(call.node)


def _has_varying_key(holder: ast.expr, path: Path) -> bool:
    """Then one call may parse several features, and no model tells the shape of them all."""
    match parent(holder):
        case ast.Subscript(whole, key) if path and whole is holder and constant(key) is UNKNOWN:
            return True
    return ANY in path and ELEMENT not in path[path.index(ANY) :]


def _runs_several_steps(place: ast.AST) -> bool:
    """With `steps_per_execution`, Keras fetches its batches inside the graph."""
    module = module_of(place)
    modules = module.project.mentioning("steps_per_execution", near=module)
    options = (k for m in modules for k in m.nodes(ast.keyword) if k.arg == "steps_per_execution")
    return any(constant(option.value) not in (1, None) for option in options)
