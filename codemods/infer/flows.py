"""Where a value may go: the reverse of `infer`.

The value is followed into containers, attributes and results, along with its path inside them.
Where in doubt it is followed, so `flows_to` may give too many places. If it gives too few,
`Uses.gap` says why.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from codemods.api.moves import rows
from codemods.infer.callees import (
    has_own_decorator,
    is_partial,
    names_function,
    project_class,
)
from codemods.infer.holding import RESULT, Path, paths_in
from codemods.infer.keys import ANY
from codemods.infer.models.injected import injected_as
from codemods.infer.models.python import Change, builtin, change_by, result_of
from codemods.infer.records import declared_record, record_fields
from codemods.infer.solver import infer, take_step
from codemods.infer.takers import only_reads, parameters_given, plain_arguments, run_by
from codemods.infer.values import Reason, Unknown, Value, signature_of
from codemods.project.classes import (
    are_related,
    class_of_method,
    is_enum_member,
    is_property,
    self_parameter,
)
from codemods.project.mentions import attribute_reads, instantiations, variable_reads
from codemods.project.names import qualified
from codemods.project.queries import current_query
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Undecorated, Without, decoration
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    Function,
    call_of,
    dotted,
    function_of,
    is_implied,
    last_name,
    module_of,
    parent,
    scope_of,
    walk,
)

Visit = Callable[[ast.expr, Path], Iterable[ast.expr] | None]
"""Sees each holder. It gives None to stop there, or else further values to follow."""
MAX_STEPS, MAX_PATH, MAX_POSITIONS = 600, 5, 2
MAX_TRACED = 48
"""Of the attributes that are spelt alike, how many have their owner traced, nearest first."""
CHANGING = ("append", "extend", "update", "insert", "setdefault", "pop")
TARGETS = (ast.Name, ast.Attribute, ast.Subscript, ast.MatchAs)


@dataclass
class Uses:
    places: list[ast.expr] = field(default_factory=list)
    """The expressions that may be the value itself, nearest first."""
    calls: list[ast.Call] = field(default_factory=list)
    """The calls in which it may be what is called."""
    changes: list[Change] = field(default_factory=list)
    reaches_library: bool = False
    """It, or what holds it, is given to a library that only reads or calls it."""
    gap: Reason | None = None
    """Why it may go elsewhere too."""


def flows_to(
    *sources: ast.AST,
    visit: Visit | None = None,
    inside: Path = (),
    for_changes: bool = False,
    steps: int = MAX_STEPS,
) -> Uses:
    """With `visit` the caller decides how far to go. Without, that is for so many `steps`.

    `inside` is the path to the value, where the sources only hold it. `for_changes` leaves out
    the attributes that only look at it, since to tell whose they are is costly.
    """
    tracer = _Tracer(for_changes)
    for source in sources:
        tracer.reach(source, inside)
    running = current_query()
    last_step = running.steps_taken + steps
    for node, path in tracer.queue:
        if (visit is None and running.steps_taken > last_step) or not take_step():
            tracer.uses.gap = Reason.BUDGET
            break
        if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            tracer.bound(node, path)
            continue
        if visit:
            derived = visit(node, path)
        else:
            is_sure = path or node in sources or _needs_no_proof(node)
            derived = () if is_sure or any(may_be(node, source) for source in sources) else None
        if derived is not None:
            tracer.used(node, path)
            for other in derived:
                tracer.reach(other, ())
    return tracer.uses


def _needs_no_proof(place: ast.expr) -> bool:
    """What a getter returns is the same for every caller, unlike what a helper hands back."""
    if isinstance(place, ast.Call):
        return not (place.args or place.keywords) and names_function(place.func)
    return isinstance(place, ast.Name) or _class_of_member(place) is not None


def may_be(expression: ast.AST, source: ast.AST) -> bool:
    """Whether anything speaks for the expression being that value, or nothing against it."""
    if isinstance(expression, ast.Attribute) and expression.attr == "__dict__":
        return may_be(expression.value, source)
    wanted = {source, *(origin.node for origin in infer(source))}
    for origin in infer(expression):
        match origin.node:
            case node if node in wanted or isinstance(origin, Unknown):
                return True
            case ast.Call(args=[wrapped, *_]) if (
                is_partial(origin.node) and wrapped is not expression
            ):
                if infer(origin.at(wrapped)).may(lambda f: f.node in wanted or is_partial(f.node)):
                    return True
            case ast.Attribute(owner, name) if not qualified(owner):
                if may_be(owner, source) if name == "__dict__" else infer(origin.at(owner)).unknown:
                    return True
    return False


class _Tracer:
    def __init__(self, is_for_changes: bool) -> None:
        self.uses, self.is_for_changes = Uses(), is_for_changes
        self.queue: list[tuple[ast.AST, Path]] = []
        self.seen: set[tuple[ast.AST, Path]] = set()
        self.positions: dict[tuple[ast.AST, Path], int] = {}

    def reach(self, node: ast.AST, path: Path) -> None:
        if len(path) > MAX_PATH:
            self.uses.gap = Reason.BUDGET
        elif (node, path) not in self.seen:
            self.seen.add((node, path))
            # Lists of lists multiply the positions, so past a few they count as any.
            anywhere = tuple([ANY if type(key) is int else key for key in path]) if path else path
            count = self.positions.get((node, anywhere), 0)
            if count <= MAX_POSITIONS:
                is_last = count == MAX_POSITIONS or path == anywhere
                self.positions[node, anywhere] = MAX_POSITIONS + 1 if is_last else count + 1
                self.queue.append((node, anywhere if is_last else path))

    def bound(self, binding: ast.AST, path: Path) -> None:
        """Go on from a target, a parameter, a function or a class to what reads it."""
        if isinstance(binding, ast.Subscript):
            return
        is_member = isinstance(binding, ast.Attribute) or isinstance(
            scope_of(binding).node, ast.ClassDef
        )
        name = (
            getattr(binding, "attr", None)
            or getattr(binding, "id", None)
            or getattr(binding, "name", "")
        )
        if not isinstance(binding, ast.Attribute):
            for read in variable_reads(binding):
                self.reach(read, path)
        if isinstance(binding, ast.FunctionDef) and has_own_decorator(binding):
            self.reach(decoration(binding, len(binding.decorator_list)), path)
        if isinstance(binding, ast.Name) and is_enum_member(binding):
            self.attribute(assigned(binding) or binding, "value", path)
        elif is_member:
            self.attribute(binding, name, path)

    def attribute(self, carrier: ast.AST, name: str, path: Path) -> None:
        """Go on to the attributes of this name that may be what `carrier` is."""
        home, traced, proved = _class_of_member(carrier), 0, set[object]()
        for read in attribute_reads(module_of(carrier), name):
            if home and (reader := _class_of_member(read)):
                if are_related(home, reader):
                    self.reach(read, path)
                continue
            if self.is_for_changes and not path and _is_only_looked_at(read):
                continue
            if (owner := _owner_of(read)) in proved:
                self.reach(read, path)
                continue
            traced += 1
            if traced > MAX_TRACED or not take_step():
                self.uses.gap = Reason.BUDGET
            elif may_be(read, carrier):
                proved.add(owner)
                self.reach(read, path)
            elif isinstance(read, ast.Call) and (call := call_of(read)):
                is_called = last_name(read.func) == "methodcaller"  # Else it is an attrgetter.
                self.reach(call, path[is_called:])

    def used(self, node: ast.expr, path: Path) -> None:
        """Go on from an expression to whatever takes its value."""
        if not path:
            self.uses.places.append(node)
        match above := parent(node):
            case _ if isinstance(node, Undecorated):
                self.within(decoration(node.function), node, path)
            case ast.Assign(targets) if above.value is node:
                self.assign(targets, node, path)
            case (
                ast.AnnAssign(target)
                | ast.For(target)
                | ast.AsyncFor(target)
                | ast.comprehension(target)
            ):
                self.assign([target], node, path)
            case ast.NamedExpr(target):
                self.assign([target], node, path)
                self.reach(above, path)
            case ast.AugAssign(target):
                self.assign([target], node, path)
                self.change(above, node, path)
            case ast.withitem(optional_vars=ast.expr() as target):
                self.assign([target], node, path)
                self.assign([target], node, path[1:])
            case ast.Match(cases=cases):
                self.assign([case.pattern for case in cases], node, path)
            case ast.Return() | ast.Lambda() | ast.Yield() | ast.YieldFrom() if (
                function := function_of(node)
            ):
                self.returned(
                    function, node, (ANY, *path) if isinstance(above, ast.Yield) else path
                )
            case ast.arguments():
                defaults = signature_of(parent(above)).defaults  # type: ignore[arg-type]
                for parameter in walk(above, ast.arg):
                    if defaults.get(parameter.arg) is node:
                        self.reach(parameter, path)
            case ast.FunctionDef(decorator_list=decorators) if node in decorators:
                applied = decoration(above, decorators.index(node))
                for result in self.through(applied, node, path):
                    self.reach(above, result)
            case ast.Attribute() if (call := call_of(above)) and self.modelled(call, node, path):
                pass
            case ast.Attribute(attr=name, ctx=ast.Store()) if name != "__dict__" and _is_self(node):
                pass  # What a method stores in `self` is found from its class.
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                self.change(above, node, path)
                self.updated(above, node, path)
            case ast.Starred() | ast.keyword() | ast.expr():
                taker = parent(above) if isinstance(above, ast.Starred | ast.keyword) else above
                if isinstance(taker, ast.Call) and self.modelled(taker, node, path):
                    return
                if isinstance(taker, ast.expr):
                    for inner in self.through(taker, node, path):
                        self.reach(taker, inner)

    def updated(self, target: ast.Attribute | ast.Subscript, holder: ast.expr, path: Path) -> None:
        """In `holder[key] += more`, what is held there is changed too."""
        statement = parent(target)
        change = change_by(statement) if isinstance(statement, ast.AugAssign) else None
        if change and () in self.through(target, holder, path):
            self.uses.changes.append(change)

    def assign(self, targets: Iterable[ast.AST], node: ast.expr, path: Path) -> None:
        for target in walk(targets, *TARGETS):
            is_target = isinstance(getattr(target, "ctx", ast.Store()), ast.Store)
            if not is_target or (given := assigned(target)) is None:
                continue
            for inner in self.within(given, node, path):
                self.reach(target, inner)
                if isinstance(target, ast.Subscript) and (change := change_by(target)):
                    self.put(change, given, inner)

    def change(self, site: ast.AST, node: ast.AST, path: Path) -> bool:
        change = change_by(site)
        if change is None:
            return False
        if change.target is not node:
            self.put(change, node, path)
        elif not path:
            self.uses.changes.append(change)
        elif isinstance(change.added, ast.Set | Without) and isinstance(path[0], int):
            for holder in infer(node):  # Its items may have moved.
                self.reach(holder.node, (ANY, *path[1:]))
        return True

    def put(self, change: Change, node: ast.AST, path: Path) -> None:
        for key, *rest in self.within(change.added, node, path):
            inner = (key if isinstance(change.added, ast.Dict) else ANY, *rest)
            for holder in infer(change.target):
                if isinstance(holder.node, ast.Attribute) and holder.node.attr == "__dict__":
                    holder = infer(holder.at(holder.node.value))[0]
                if isinstance(inner[0], str) and project_class(holder):
                    self.attribute(holder.member(inner[0]).node, inner[0], inner[1:])
                self.reach(holder.node, inner)
                if isinstance(holder, Unknown):
                    self.uses.gap = Reason.ESCAPED

    def returned(self, function: Function, node: ast.expr, path: Path) -> None:
        name, cls = getattr(function, "name", ""), class_of_method(function)
        if is_property(function):
            self.attribute(node, name, path)
        elif cls and name.startswith("__") and name.endswith("__"):
            for instance in instantiations(cls):
                self.reach(
                    instance,
                    path if name == "__iter__" else (RESULT if name == "__call__" else ANY, *path),
                )
        for taker in injected_as(function):
            self.reach(taker, path[1:] if isinstance(parent(node), ast.Yield) else path)
        if not is_property(function):
            self.reach(function, (RESULT, *path))

    def within(self, whole: ast.AST, node: ast.AST, path: Path) -> list[Path]:
        """The value's paths inside an implied expression that `node` is a part of."""
        if whole is node:
            return [path]
        found: list[Path] = []
        for part in _parts(whole) if is_implied(whole) else ():
            for inner in self.within(part, node, path):
                found += self.through(whole, part, inner)
        return found

    def modelled(self, call: ast.Call, node: ast.expr, path: Path) -> bool:
        """Go through a call to one of Python's own functions, if it is one."""
        result = result_of(Value(call))
        is_change = self.change(call, node, path)
        for inner in self.within(result, node, path) if result else ():
            self.reach(call, inner)
        return is_change or result is not None

    def through(self, whole: ast.AST, part: ast.AST, path: Path) -> list[Path]:
        """The value's paths in an expression, given its path in a direct part of that."""
        match whole:
            case ast.Call(func) if func is part:
                self.uses.calls += [] if path else [whole]
                return [path[1:]] if path[:1] == (RESULT,) else []
            case ast.Call():
                return self.given(whole, part, path)
            case ast.Attribute(attr=name) if name in CHANGING and not path and not call_of(whole):
                self.uses.gap = Reason.ESCAPED  # The bound method may be called anywhere.
        return paths_in(whole, part, path)

    def given(self, call: ast.Call, argument: ast.AST, path: Path) -> list[Path]:
        """Go into what a call runs. The paths are those in its result."""
        value = Value(call)
        if not path and argument not in plain_arguments(call):
            return []  # Unpacking hands on only what the value holds.
        if is_partial(call) and call.args[0] is argument:
            return [path]
        if frames := run_by(value):
            for frame in frames:
                for parameter, inner in parameters_given(frame, argument, path):
                    self.reach(parameter, inner)
            return []
        if record := record_fields(value):
            inner = path if argument in plain_arguments(call) else path[1:]
            for name in record.fields:
                self.attribute(value.member(name).node, name, inner)
            return [(ANY, *inner)]
        if record := declared_record(value):
            for name, default in record.fields.items():
                self.attribute(default.node if default else call, name, path[1:])
        for read in injected_as(argument):
            self.reach(read, path)
        if not builtin(call.func):
            self.uses.reaches_library = True
            is_reading = getattr(call.func, "attr", None) in rows("python_readers")["methods"]
            if not is_reading and not only_reads(
                value.at(call.args[0] if is_partial(call) else call.func)
            ):
                self.uses.gap = Reason.ESCAPED
        return []


def _is_self(node: ast.AST) -> bool:
    this = self_parameter(scope_of(node).node)
    return this is not None and dotted(node) == this.arg


def _owner_of(read: ast.expr) -> object:
    """The same for all the attributes that are read from one variable."""
    owner = getattr(read, "value", None)
    return (*definitions(owner),) or read if isinstance(owner, ast.Name) else read


def _is_only_looked_at(read: ast.expr) -> bool:
    match parent(read):
        case ast.Subscript(ctx=ast.Load()) | ast.Call(ast.Name("len" | "zip" | "enumerate")):
            return True
    return isinstance(parent(read), ast.For | ast.comprehension | ast.Compare | ast.BinOp | ast.If)


def _class_of_member(node: ast.AST) -> ast.ClassDef | None:
    """The class, for `self.name` and for what a class body binds."""
    if isinstance(node, ast.Attribute):
        return class_of_method(scope_of(node).node) if _is_self(node.value) else None
    return class_of_method(node) if isinstance(node, ast.FunctionDef | ast.Name) else None


def _parts(whole: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(whole):
        yield child.value if isinstance(child, ast.Starred | ast.keyword) else child
