"""Makes the array at the top of the compiled function, and removes the route that brought it."""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.array_routes import Holder, Route
from codemods.domain.graphs.obstacles import Immovable
from codemods.edits import (
    Edit,
    Text,
    code,
    delete,
    drop_argument,
    drop_parameter,
    insert_before,
    keyword,
    rename,
    replace,
)
from codemods.infer.calls import Argument, Call, calls_making
from codemods.infer.placement import free_names, is_pure, means_the_same_at
from codemods.project.classes import class_of_method, self_parameter
from codemods.project.names import qualified
from codemods.rule import Fix
from codemods.rules.graphs.outer_tensor_array.sharing import assumption
from codemods.syntax.reaching import definitions, definitions_at
from codemods.syntax.tree import (
    contains,
    function_of,
    last_name,
    module_of,
    scope_of,
    statement_of,
    walk,
)

UNSTEADY = "the function cannot make it with the same arguments"


def moved_inside(route: Route) -> Fix:
    start = _first_statement(route.function)
    name = route.parameters[0].arg if route.parameters else _holder_inside(route)
    makers = [_callable_at(start, Call(maker)) for maker in route.makers]
    varying = _varying_parameter(makers, start)
    arguments: list[Text] = []
    for parameter, argument in makers[0].arguments.items():
        value = f"{name}_{varying}" if parameter == varying else _spelt_at(start, argument.node)
        assert value
        arguments.append(keyword(argument.keyword, value) if argument.keyword else value)
    make = _spelt_at(start, makers[0].node.func) or ""
    made = code("{name} = {make}({arguments})", name=name, make=make, arguments=arguments)
    on_the_way = _passing_instead(route, varying) if varying else _removed(route)
    edits = [*_declaration(route, start), insert_before(start, made), *on_the_way]
    return Fix(*edits, assumes=assumption(route))


def _first_statement(function: ast.FunctionDef) -> ast.stmt:
    body = function.body[bool(ast.get_docstring(function)) :]
    return next(s for s in body if not isinstance(s, ast.Global | ast.Nonlocal))


def _holder_inside(route: Route) -> str:
    """How the function spells the variable or attribute that it reads."""
    holder, function = route.holders[0], route.function
    this, method = self_parameter(function), function_of(holder)
    match holder:
        case ast.Name(name) if holder in definitions_at(function.body[0], name):
            scope = scope_of(function.body[0])
            if name in scope.declared or name not in scope.bindings:
                return name
        case ast.Attribute(ast.Name(owner), name) if this and method and owner == this.arg:
            if class_of_method(method) is class_of_method(function):
                return f"{owner}.{name}"
    raise Immovable("the traced function cannot assign to what holds it")


def _declaration(route: Route, start: ast.stmt) -> list[Edit]:
    """A variable that helpers read too cannot become a local one."""
    holder = route.holders[0] if not route.parameters else None
    if not isinstance(holder, ast.Name):
        return []
    reads = (use for use in route.uses if isinstance(use, ast.Name) and holder in definitions(use))
    is_declared = holder.id in scope_of(start).declared
    if not is_declared and all(function_of(read) is route.function for read in reads):
        return []
    if function_of(holder):
        raise Immovable("other functions share its variable")
    return [] if is_declared else [insert_before(start, f"global {holder.id}")]


def _callable_at(place: ast.stmt, maker: Call) -> Call:
    """The maker, or the constructor in it where its function is out of reach."""
    if not _spelt_at(place, maker.node.func) and not maker.written:
        maker = calls_making(maker, "tensorflow.TensorArray")[0]
    if maker.unpacks or not _spelt_at(place, maker.node.func):
        raise Immovable(UNSTEADY)
    return maker


def _varying_parameter(makers: list[Call], place: ast.stmt) -> str | None:
    """The one parameter whose argument differs between the makers, or is known only outside."""
    first = makers[0]
    for maker in makers:
        if maker.arguments.keys() != first.arguments.keys() or _callee(maker) != _callee(first):
            raise Immovable("its callers make it in different ways")
    varying = [
        p for p in first.arguments if not _are_alike([m.arguments[p] for m in makers], place)
    ]
    if len(varying) > 1 or (varying and any(maker.frame for maker in makers)):
        raise Immovable(UNSTEADY)
    return varying[0] if varying else None


def _callee(maker: Call) -> str:
    return qualified(maker.node.func) or ast.dump(maker.node.func)


def _are_alike(arguments: list[Argument], place: ast.stmt) -> bool:
    meanings = {qualified(a.node) or ast.dump(a.node) for a in arguments}
    return len(meanings) == 1 and all(_spelt_at(place, a.node) for a in arguments)


def _spelt_at(place: ast.stmt, value: ast.AST) -> Text | None:
    """Code that gives the same value at this place, whenever it runs."""
    names = free_names(value)
    library = qualified(value)
    if library and not means_the_same_at(value, place):
        return f"${library}"
    parts = [*(call.func for call in walk(value, ast.Call)), *walk(value, ast.Attribute)]
    is_steady = (
        is_pure(value) or qualified(getattr(value, "func", value)) == "tensorflow.TensorShape"
    )
    is_steady = is_steady and all(map(qualified, parts)) and all(map(_is_bound_once, names))
    return value if is_steady and means_the_same_at(value, place) else None


def _is_bound_once(name: ast.Name) -> bool:
    module = module_of(name)
    bindings = definitions(name)
    if qualified(name):
        return True
    stores = [n for n in module.nodes(ast.Name) if n.id == name.id and type(n.ctx) is ast.Store]
    loops = module.nodes(ast.For) + module.nodes(ast.While)
    is_repeated = any(contains(loop, store) for loop in loops for store in stores)
    return len(bindings) == 1 and len(stores) <= 1 and not is_repeated


def _removed(route: Route) -> Iterator[Edit]:
    yield from map(drop_parameter, route.parameters)
    yield from map(drop_argument, route.arguments)
    yield from (delete(statement_of(h)) for h in route.holders if not _is_imported(h))


def _passing_instead(route: Route, varying: str) -> Iterator[Edit]:
    """Send one of the array's arguments along its route: `losses` becomes `losses_size`."""
    if any(map(_is_imported, route.holders)):
        raise Immovable(UNSTEADY)
    for maker in route.makers:
        yield replace(maker, Call(maker).arguments[varying])
    reads = [a.node for a in route.arguments if a.node not in route.makers]
    keywords = [a.written for a in route.arguments if a.keyword]
    for node in [*route.holders, *route.parameters, *reads, *keywords]:
        name = f"{last_name(node) or vars(node)['arg']}_{varying}"
        if name in module_of(node).identifiers or module_of(node).attributes(name):
            raise Immovable(f"the name {name} is taken")
        is_named = isinstance(node, ast.Attribute | ast.arg | ast.keyword)
        yield rename(node, name) if is_named else replace(node, name)  # type: ignore[arg-type]


def _is_imported(holder: Holder) -> bool:
    if not isinstance(holder, ast.Name) or function_of(holder):
        return False
    modules = module_of(holder).project.mentioning(holder.id, near=module_of(holder))
    return any(alias.name == holder.id for module in modules for alias in module.nodes(ast.alias))
