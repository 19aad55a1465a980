"""The way by which an eager array reaches a `tf.function`, if nothing else uses that way."""

import ast
from dataclasses import dataclass, field

from codemods.domain.graphs.obstacles import Immovable
from codemods.domain.graphs.tensor_arrays import constructors_of, uses_across_writes
from codemods.domain.graphs.tracing import entries_to, entry_at, is_called_in_graph_block, is_traced
from codemods.infer import infer
from codemods.infer.callers import all_callers
from codemods.infer.calls import Argument, Call, calls_making
from codemods.infer.models.instances import is_unknown
from codemods.infer.solver import sources
from codemods.infer.values import Value
from codemods.project.mentions import mentions
from codemods.project.names import qualified
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import function_of, parent, scope_of, walk

Holder = ast.Name | ast.Attribute
USED_OUTSIDE = "it is also used outside the traced function"
UNKNOWN_CALLERS = "not all the calls that pass it are plain to see"


@dataclass
class Route:
    function: ast.FunctionDef
    """The compiled function."""
    makers: list[ast.Call] = field(default_factory=list)
    """The calls that make the arrays: the constructor, or a function that only returns it."""
    holders: list[Holder] = field(default_factory=list)
    """The variables and attributes that they are assigned to."""
    parameters: list[ast.arg] = field(default_factory=list)
    """The function's own comes first. There are none if it reads the holder itself."""
    arguments: list[Argument] = field(default_factory=list)

    @property
    def reads(self) -> list[tuple[ast.AST, ast.AST]]:
        """The arguments that name a holder or a parameter, each with that one."""
        named = (argument for argument in self.arguments if argument.node not in self.makers)
        return [(read.node, sources(Value(read.node))[0].node) for read in named]

    @property
    def uses(self) -> list[ast.expr]:
        made = (call for maker in self.makers for call in constructors_of(Value(maker)))
        found = (use for call in made for use in uses_across_writes(call.node))
        return [use for use in found if self._carries(use)]

    def _carries(self, use: ast.expr) -> bool:
        """A factory makes other arrays too."""
        return any(maker_of(made) in self.makers for made in constructors_of(Value(use)))


def maker_of(constructor: Value) -> ast.Call:
    """The constructor, or the outermost call of the helpers that returned its array."""
    made = constructor
    while made.frame and made.frame.calls and not entry_at(made.frame.function):
        made = made.frame.calls[-1]
    assert isinstance(made.node, ast.Call)
    return made.node


def route_to(access: ast.Call, maker: ast.Call) -> Route:
    entries = entries_to(access)
    compiled = [entry.function for entry in entries if entry.by == "tf.function"]
    functions = [function for function in compiled if isinstance(function, ast.FunctionDef)]
    if len(functions) < len(entries):
        raise Immovable("it has to outlive each call that Keras, a dataset or a lambda makes")
    outermost = [function for function in functions if len(entries_to(function.body[0])) == 1]
    for function in outermost:
        for parameter in walk(function.args, ast.arg):
            if maker in map(maker_of, calls_making(parameter, "tensorflow.TensorArray")):
                return _passed_in(function, parameter)
    if len(outermost) != 1:
        raise Immovable("several traced functions use it")
    return _read_directly(outermost[0], maker)


def _passed_in(function: ast.FunctionDef, parameter: ast.arg) -> Route:
    route = Route(function, parameters=[parameter])
    for each in route.parameters:  # This grows by those of the helpers that pass the array on.
        for argument in _arguments_for(each):
            route.arguments.append(argument)
            _add_source(route, argument.node)
    passed = {argument.node for argument in route.arguments}
    reads = [read for holder in route.holders for read in _reads(holder)]
    reads += [read for each in route.parameters[1:] for read in reads_of(each)]
    if not passed.issuperset(reads):
        raise Immovable(USED_OUTSIDE)
    _check_stays_inside(route, {*passed, *route.makers})
    return route


def _add_source(route: Route, argument: ast.AST) -> None:
    if _is_maker(argument):
        assert isinstance(argument, ast.Call)
        route.makers.append(argument)
        return
    match [source.node for source in sources(Value(argument))]:
        case [known] if known in route.parameters or known in route.holders:
            pass
        case [ast.arg() as parameter]:
            route.parameters.append(parameter)
        case [ast.Name() | ast.Attribute() as holder] if maker := _maker_assigned_to(holder):
            route.holders.append(holder)
            route.makers.append(maker)
        case _:
            raise Immovable("the function may be given an array that is not new")


def _read_directly(function: ast.FunctionDef, maker: ast.Call) -> Route:
    match parent(maker):
        case ast.Assign([ast.Name() | ast.Attribute() as holder]) if _is_maker(maker):
            route = Route(function, [maker], [holder])
        case _:
            raise Immovable("the function may be given an array that is not new")
    for read in _reads(holder):
        if function not in (entry.function for entry in entries_to(read)):
            raise Immovable(USED_OUTSIDE)
        earlier = [source.node for source in sources(Value(read))]
        if not all(source is holder or is_traced(source) for source in earlier):
            raise Immovable("it is also assigned elsewhere")
        # AutoGraph carries only what the body of a loop or branch itself assigns.
        if any(source is not holder and is_called_in_graph_block(source) for source in earlier):
            raise Immovable("a helper assigns it where the graph's loop cannot see that")
    _check_stays_inside(route, {maker})
    return route


def _check_stays_inside(route: Route, on_the_way: set[ast.AST]) -> None:
    for use in route.uses:
        if use not in on_the_way and not is_traced(use) and not _is_maker(use):
            raise Immovable(USED_OUTSIDE)


def _is_maker(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    if Call(node).calls("tensorflow.TensorArray"):
        return True
    results = [result.node for result in sources(Value(node))]
    factory = function_of(results[0]) if len(results) == 1 else None
    if not isinstance(factory, ast.FunctionDef) or factory.decorator_list:
        return False
    is_bare = len(factory.body) == 1 + bool(ast.get_docstring(factory))
    return is_bare and isinstance(results[0], ast.Call) and qualified(results[0].func) is not None


def _maker_assigned_to(holder: Holder) -> ast.Call | None:
    match parent(holder):
        case ast.Assign([_], ast.Call() as made) | ast.AnnAssign(value=ast.Call() as made):
            return made if _is_maker(made) else None
    return None


def _reads(holder: Holder) -> list[ast.expr]:
    if isinstance(holder, ast.Name) and function_of(holder):
        if holder.id not in scope_of(holder).declared:
            return list(reads_of(holder))
    return [read for read in mentions(holder) if _may_read(read, holder)]


def _may_read(read: ast.expr, holder: Holder) -> bool:
    earlier = [source.node for source in sources(Value(read))]
    if isinstance(read, ast.Attribute) and not earlier:
        return _may_be_anything(read)
    return holder in earlier


def _arguments_for(parameter: ast.arg) -> list[Argument]:
    function = function_of(parameter)
    if not isinstance(function, ast.FunctionDef) or function.name.startswith("__init"):
        raise Immovable(UNKNOWN_CALLERS)
    if any(k.arg == "input_signature" for k in walk(function.decorator_list, ast.keyword)):
        raise Immovable("the function has an input_signature")
    frames, gap = all_callers(function)
    if gap:
        raise Immovable(UNKNOWN_CALLERS)
    found = []
    for frame in frames:
        call = Call(frame.calls[-1].node)  # type: ignore[arg-type]
        argument = call.argument(parameter.arg)
        is_sure = len(frame.calls) == 1 and len(infer(call.node.func)) == 1
        if argument is None or call.unpacks or not is_sure:
            raise Immovable(UNKNOWN_CALLERS)
        found.append(argument)
    return found


def _may_be_anything(member: ast.Attribute) -> bool:
    return not qualified(member) and infer(member.value).may(is_unknown)
