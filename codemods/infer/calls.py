"""A call, with its arguments bound to the parameters that the function had in the code's era."""

import ast
from copy import copy
from functools import cached_property
from itertools import takewhile

from codemods.api.aliases import canonical, is_class, signatures, symbols
from codemods.api.signature import Signature
from codemods.infer.callees import functions, project_class
from codemods.infer.models.instances import classes_of
from codemods.infer.options import keywords_of, possible_options, possible_positions
from codemods.infer.solver import infer
from codemods.infer.values import Frame, Value
from codemods.project.classes import find_method, library_bases, self_parameter
from codemods.project.era import era_of
from codemods.project.names import externals, qualified
from codemods.project.queries import current_query, with_differing
from codemods.syntax.tree import enclosing

MODEL_PARAMETERS = Signature(("inputs", "outputs"), (), {}, False, True)
"""`keras.Model` declares only `*args` and `**kwargs`."""


class Argument(Value):
    """The value given for one parameter. `keyword` is None where it is given by position."""

    def __init__(self, call: "Call", written: ast.expr | ast.keyword) -> None:
        self.call, self.written = call, written
        self.keyword = written.arg if isinstance(written, ast.keyword) else None
        super().__init__(written.value if isinstance(written, ast.keyword) else written, call.frame)


class Call(Value):
    node: ast.Call
    _bound: tuple[dict[str, Argument], int] | None = None

    def __init__(self, node: ast.Call, frame: Frame | None = None, name: str | None = None) -> None:
        super().__init__(node, frame)
        if name:
            self.name = name

    @cached_property
    def name(self) -> str | None:
        """The library function that is called, such as `keras.Model.fit` for `model.fit()`."""
        if name := qualified(self.node.func):
            return name
        called = [e.name for o in infer(self.at(self.node.func)) for e in externals(o.node)]
        return next(iter(called), None) or self._inherited_name()

    def _inherited_name(self) -> str | None:
        method, receiver = self.method, self.receiver
        if cls := project_class(self):
            return None if find_method(cls, "__init__") else next(iter(library_bases(cls)), None)
        if method is None or receiver is None or functions(self.at(self.node.func)):
            return None
        match receiver.node:
            case ast.Call(func=ast.Name(id="super")):
                classes = [enclosing(self.node, ast.ClassDef)]
            case _:
                classes = list(classes_of(receiver))  # type: ignore[arg-type]
                if any(isinstance(c, ast.ClassDef) and find_method(c, method) for c in classes):
                    return None
        bases = [base for cls in classes if cls for base in library_bases(cls) if is_class(base)]
        if method == "__init__":
            return next(iter(bases), None)
        return next((f"{b}.{method}" for b in bases if any(symbols(f"{b}.{method}"))), None)

    def calls(self, *names: str) -> bool:
        """Whether this calls one of these library functions or classes, under any alias."""
        return self.name is not None and canonical(self.name) in map(canonical, names)

    @property
    def method(self) -> str | None:
        """The `fit` of `model.fit()`."""
        return self.node.func.attr if isinstance(self.node.func, ast.Attribute) else None

    @property
    def receiver(self) -> Value | None:
        """The `model` of `model.fit()`."""
        return self.at(self.node.func.value) if isinstance(self.node.func, ast.Attribute) else None

    @property
    def unpacks(self) -> bool:
        """Whether `*args` or `**kwargs` hides some of the arguments."""
        return bool(self.hiding)

    @cached_property
    def hiding(self) -> list[ast.expr]:
        starred = [given.value for given in self.node.args if isinstance(given, ast.Starred)]
        return starred + [keyword.value for keyword in self.keywords if keyword.arg is None]

    @cached_property
    def keywords(self) -> list[ast.keyword]:
        return keywords_of(self.node)

    @cached_property
    def positional(self) -> list[ast.expr]:
        return self.node.args

    def unpacked(self) -> "Call | None":
        """The call with the arguments that `*args` and `**kwargs` give only at times, if any."""
        old = self.signature
        options = (o for k in self.keywords if k.arg is None for o in possible_options(k))
        # A keyword that was always refused cannot have been there when this call ran.
        more = [o for o in options if not old or old.takes_kwargs or old.names(o.arg or "")]
        positional = possible_positions(self.node)
        if not more and len(positional) <= len(self.positional):
            return None
        other = copy(self)
        other._bound = None
        other.keywords, other.positional = self.keywords + more, positional
        return other

    @property
    def signature(self) -> Signature | None:
        if self.name is None:
            return None
        if self.calls("keras.Model"):
            return MODEL_PARAMETERS
        found = symbols(self.name, era_of(self.node).snapshots)
        return next((symbol.signature for symbol in found if symbol.signature), None)

    @property
    def arguments(self) -> dict[str, Argument]:
        """The arguments by parameter name. Without a signature, only those given by keyword."""
        running, known = current_query(), self._bound
        if known is None or known[1] & running.reading:
            known = self._bound = with_differing(self.bound_arguments)
        running.differing |= known[1]
        return known[0]

    def bound_arguments(self) -> dict[str, Argument]:
        return self.bind(self.positional)

    def bind(self, positional: list[ast.expr], skip: int = 0) -> dict[str, Argument]:
        signature = self.signature_for(skip + len(positional))
        if signature is None and (function := self._own_function()):
            signature, skip = Signature.of(function.args), int(bool(self_parameter(function)))
        given = ast.Call(self.node.func, positional, self.keywords)
        bound = (signature or Signature((), (), {}, True, True)).bind(given, skip)
        return {name: Argument(self, written) for name, written in bound.items()}

    def signature_for(self, count: int) -> Signature | None:
        """Asking the era is costly, and needless where all eras name these positions alike."""
        if self.name is None or self.calls("keras.Model"):
            return self.signature
        known = signatures(self.name)
        orders = {signature.positional[:count] for signature in known}
        return self.signature if len(orders) > 1 else next(iter(known), None)

    def _own_function(self) -> ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | None:
        if cls := project_class(self):
            return find_method(cls, "__init__")
        return next((frame.function for frame in functions(self.at(self.node.func))), None)

    def argument(self, *names: str, position: int | None = None) -> Argument | None:
        """The argument for a parameter, which may have had several names."""
        found = next((self.arguments[name] for name in names if name in self.arguments), None)
        if found is None and position is not None and position < len(self.positional):
            if not any(isinstance(a, ast.Starred) for a in self.positional[: position + 1]):
                return Argument(self, self.positional[position])
        if found is None and self.unpacks:
            current_query().asked += self.hiding
        return found

    @property
    def placed(self) -> list[Argument]:
        """The positional arguments, as far as their positions are known."""
        known = takewhile(lambda node: not isinstance(node, ast.Starred), self.positional)
        return [Argument(self, node) for node in known]

    @property
    def written(self) -> list[Argument]:
        """All the arguments in source order, unpacked ones included."""
        nodes: list[ast.expr | ast.keyword] = [*self.node.args, *self.keywords]
        return [Argument(self, n) for n in sorted(nodes, key=lambda n: (n.lineno, n.col_offset))]


def as_call(value: Value | ast.AST | None) -> Call | None:
    node, frame = (value.node, value.frame) if isinstance(value, Value) else (value, None)
    return Call(node, frame) if isinstance(node, ast.Call) else None


def calls_making(value: Value | ast.AST, *names: str) -> list[Call]:
    """The origins of a value that are calls to these library functions or classes."""
    return [call for call in map(as_call, infer(value)) if call and call.calls(*names)]
