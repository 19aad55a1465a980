"""Calls to the methods of a Keras model, and the other calls made on the same model."""

import ast
from itertools import pairwise

from codemods.api.aliases import is_tensorflow
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Call
from codemods.infer.models.instances import MODEL, classes_of, is_instance
from codemods.infer.values import Value
from codemods.project.classes import Ancestor, class_of_self
from codemods.project.names import meanings, qualified
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import references
from codemods.project.scripts import running_with
from codemods.syntax.tree import ancestors, call_of, module_of, position, scope_of

FITTING = ("fit", "fit_generator", "train_on_batch")


def on_model(call: Call) -> Call | None:
    """The call with the signature that `keras.Model` gives it, if it may well be on a model."""
    if call.receiver is None or functions(call.at(call.node.func)):
        return None
    if is_instance(call.receiver, MODEL):
        return call if call.name else _named(call, MODEL)
    return _named(call, f"tensorflow.{MODEL}") if is_untraced(call.receiver) else None


def _named(call: Call, cls: str) -> Call:
    named = Call(call.node, call.frame, f"{cls}.{call.method}")
    named.keywords, named.positional = call.keywords, call.positional
    return named


def assumed_model(call: Call) -> str | None:
    """What a fix to a call from `on_model` has to assume."""
    model = call.receiver
    is_known = model and is_instance(model, MODEL) and not any(map(_is_foreign, classes_of(model)))
    return None if is_known else f"{call.method} is called on a Keras model"


def _is_foreign(cls: Ancestor | None) -> bool:
    """A class of another library, unlike a function that may well hand a Keras model back."""
    if not isinstance(cls, str) or is_tensorflow(cls) or cls.startswith("builtins."):
        return False
    return cls.rpartition(".")[2][:1].isupper()


def is_untraced(value: Value) -> bool:
    """Whether the value comes from outside the project, into a file that uses TensorFlow."""
    is_foreign = all(
        cls is None or (isinstance(cls, str) and not is_tensorflow(cls) and "builtins." not in cls)
        for cls in classes_of(value)
    )
    is_module = any(not isinstance(meaning, ast.AST) for meaning in meanings(value.node))
    return is_foreign and not is_module and _uses_tensorflow(module_of(value.node))


@memoized
def _uses_tensorflow(module: Module) -> bool:
    return any(is_tensorflow(reference.name) for reference in references(module))


def calls_on(model: Value, *methods: str) -> list[Call]:
    """The project's calls to these methods whose receiver may be this model."""
    home, made = module_of(model.node), infer(model)
    calls = (call for m in methods for call in _calls_in(running_with(home, m), m))
    return [
        call
        for call in calls
        if call.receiver and any(_same(a, b) for a in infer(call.receiver) for b in made)
    ]


def _same(one: Value, other: Value) -> bool:
    if one.node is other.node:
        return not (one.frame and other.frame) or _is_same_run(one, other)
    cls = class_of_self(one.node)
    return cls is not None and cls is class_of_self(other.node)


def _is_same_run(one: Value, other: Value) -> bool:
    """Two calls to one factory make two models."""
    first, second = ([c.node for c in v.frame.calls] if v.frame else [] for v in (one, other))
    return not first or not second or first == second


@memoized
def calls_named(near: Module, method: str) -> list[Call]:
    return _calls_in(near.project.mentioning(method, near), method)


def _calls_in(modules: list[Module], method: str) -> list[Call]:
    named = (read for module in modules for read in module.attributes(method))
    return [Call(node) for node in map(call_of, named) if node and not qualified(node.func)]


def precedes(first: ast.AST, second: ast.AST) -> bool:
    """Whether one node can run before another in a single pass over the same function."""
    in_order = scope_of(first) is scope_of(second) and position(first) < position(second)
    return in_order and not are_alternatives(first, second)


def are_alternatives(one: ast.AST, other: ast.AST) -> bool:
    """Whether the nodes lie in different branches of one `if`."""

    def branches(node: ast.AST) -> dict[ast.AST, bool]:
        path = [node, *ancestors(node)]
        return {
            b: a in b.body for a, b in pairwise(path) if isinstance(b, ast.If) and a is not b.test
        }

    theirs = branches(other)
    return any(theirs.get(test, taken) != taken for test, taken in branches(one).items())
