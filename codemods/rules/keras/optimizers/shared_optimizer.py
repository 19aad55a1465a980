"""An optimizer now serves only the variables that it saw first.

One that trained two models, as in many GANs, raises `Unknown variable`. A second instance alone
would change the numbers, since the models shared a step count. So a model that is compiled gets a
sibling that shares it, and an optimizer in a hand-written loop is built on all its variables.
One that is compiled again once layers are unfrozen is replaced by a wider one, with its state.
Where its variables cannot be named ahead, as when each of many layers steps with the same
optimizer, `apply_to_any` takes them on as they come.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator

from codemods.domain.keras.model_calls import (
    FITTING,
    are_alternatives,
    calls_named,
    calls_on,
    on_model,
    precedes,
)
from codemods.edits import code, insert_before, replace
from codemods.infer import infer
from codemods.infer.callers import callers
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.instances import LAYER, OPTIMIZER, is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import is_pure, means_the_same_at, runs_once_per_statement
from codemods.infer.values import Value
from codemods.project.classes import class_of_self
from codemods.project.era import era_of
from codemods.project.mentions import instantiations
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import (
    ancestors,
    contains,
    dotted,
    enclosing,
    function_of,
    module_of,
    parent,
    position,
    walk,
)

rule = Rule("shared-optimizer", __doc__)

CAUSE = "an optimizer can no longer take on other variables than those it saw first"
LOOPS = (ast.For, ast.While, ast.ListComp, ast.DictComp, ast.GeneratorExp)
BUILD = """
    if not {optimizer}.built:
        {optimizer}.build([{variables}])
"""


@rule.on_method("keras.Model.compile")
def compiled_twice(call: Call) -> Iterator[Finding]:
    given, model = call.argument("optimizer"), call.receiver
    if not (given and model) or era_of(call.node).is_current:
        return
    made = [one for one in optimizers(given) if not contains(given.node, one.node)]
    if not made or not calls_on(model, *FITTING):
        return
    if any(is_reused(given, model, one) or has_rival(call, model, one) for one in made):
        fix = Fix(replace(given, code("$support.sibling_optimizer({old})", old=given)))
        message = f"{CAUSE}; give this model an optimizer of its own"
        yield Finding(given, message, fix if is_an_object(given) else None)


@rule.on_method("keras.Model.compile")
def compiled_after_thawing(call: Call) -> Iterator[Finding]:
    given, model = call.argument("optimizer"), call.receiver
    if not (given and model and era_of(call.node).is_legacy):
        return
    if support_name(getattr(given.node, "func", given.node)) == "widened_optimizer":
        return
    flags = (a for a in module_of(call.node).attributes("trainable") if is_thawing(a))
    between = [flag for flag in flags if precedes(flag, call.node)]
    fits = [f for f in calls_on(model, *FITTING) if any(precedes(f.node, b) for b in between)]
    earlier = (c for c in calls_on(model, "compile") if any(precedes(c.node, f.node) for f in fits))
    is_own = infer(given).may(lambda one: dotted(one.node) == f"{dotted(model.node)}.optimizer")
    for first in filter(None, (other.argument("optimizer") for other in earlier)):
        if is_own or optimizers(first) & optimizers(given):
            new = code("$support.widened_optimizer({old}, {model})", old=given, model=model)
            can_fix = is_pure(model) and not may_be(given, Kind.TEXT)
            fix = Fix(replace(given, new)) if can_fix else None
            yield Finding(given, f"{CAUSE}; make a new one for the layers that now train", fix)
            return


def optimizers(value: Value | None) -> set[Value]:
    """The calls that may have made this optimizer, unless each use may take another from a list."""
    if value is None:
        return set()
    made = [one for one in infer(value) if as_call(one) and is_instance(one, OPTIMIZER)]
    return {one for one in made if not is_one_of_a_list(one, len(made))}


def is_one_of_a_list(optimizer: Value, choices: int) -> bool:
    match parent(optimizer.node):
        case ast.List() | ast.Tuple() | ast.Dict():
            return choices > 1
        case ast.Call(ast.Attribute(attr="append")) | ast.ListComp() | ast.DictComp():
            return True
    return False


def is_an_object(optimizer: Value) -> bool:
    """`compile` also takes a name, which the support code does not."""
    return not (may_be(optimizer, Kind.TEXT) or infer(optimizer).unknown)


def is_thawing(flag: ast.Attribute) -> bool:
    return isinstance(above := parent(flag), ast.Assign) and constant(above.value) is not False


def is_reused(given: Value, model: Value, optimizer: Value) -> bool:
    """Whether the call runs again with a new model but the same optimizer."""
    for scope in ancestors(given.node):
        if is_made_in(optimizer, scope):
            continue
        if isinstance(scope, ast.FunctionDef):
            repeats = is_called_again(scope, given, optimizer)
        else:
            repeats = isinstance(scope, ast.For | ast.While)
        if repeats and all(is_made_in(found, scope) for found in infer(model)):
            return True
    return False


def is_called_again(function: ast.FunctionDef, given: Value, optimizer: Value) -> bool:
    frames = (f for f in callers(function) if optimizer in infer(Value(given.node, f)))
    sites = [frame.site.node for frame in frames]
    loops = filter(None, (enclosing(site, ast.For, ast.While) for site in sites))
    in_loop = any(not is_made_in(optimizer, loop) for loop in loops)
    return in_loop or any(precedes(one, other) for one in sites for other in sites)


def is_made_in(value: Value, scope: ast.AST) -> bool:
    calls = [call.node for call in value.frame.calls] if value.frame else []
    return any(contains(scope, node) for node in [value.node, *calls])


def has_rival(call: Call, model: Value, optimizer: Value) -> bool:
    """Whether an earlier call gives the same optimizer to another model that is trained."""
    own = {other.node for other in calls_on(model, "compile")}
    for other in calls_named(module_of(call.node), "compile"):
        given = other.argument("optimizer") if other.node not in own else None
        if given and other.receiver and is_earlier(other.node, call.node):
            is_same = on_model(other) and optimizer in infer(given)
            if is_same and calls_on(other.receiver, *FITTING):
                return True
    return False


def is_earlier(one: ast.AST, other: ast.AST) -> bool:
    places = [(module_of(node).path, position(node)) for node in (one, other)]
    return places[0] < places[1] and not are_alternatives(one, other)


@rule.on_method(f"{OPTIMIZER}.apply_gradients")
def applied_twice(call: Call) -> Iterator[Finding]:
    optimizer = call.receiver
    made = optimizers(optimizer)
    if not (optimizer and made) or era_of(call.node).is_current or calls_on(optimizer, "build"):
        return
    steps = [s for s in calls_on(optimizer, "apply_gradients") if optimizers(s.receiver) == made]
    if any(is_earlier(step.node, call.node) for step in steps):
        return
    later = [step for step in steps if is_earlier(call.node, step.node)]
    groups = {owner: (m, name) for step in [call, *later] for owner, m, name in variables_of(step)}
    if len(groups) < 2:
        return
    is_at_hand = all(
        is_pure(m) and means_the_same_at(m.node, call.node) for m, _ in groups.values()
    )
    variables = [code(f"*{{model}}.{name}", model=model) for model, name in groups.values()]
    fix = Fix(insert_before(call, code(BUILD, optimizer=optimizer, variables=variables)))
    can_fix = is_at_hand and is_pure(optimizer) and runs_once_per_statement(call.node)
    yield Finding(call, f"{CAUSE}; first build it on all of them", fix if can_fix else None)


@rule.on_method(f"{OPTIMIZER}.apply_gradients")
def applied_for_each_caller(call: Call) -> Iterator[Finding]:
    """A step function that is given one model after another."""
    function = function_of(call.node)
    if not function or not call.receiver or era_of(function).is_current:
        return
    models: dict[frozenset[Value], set[Value]] = defaultdict(set)
    for step in (Call(call.node, frame) for frame in callers(function)):
        made = optimizers(step.receiver)
        if made and not any(contains(function, one.node) for one in made):
            models[frozenset(made)].update([owner for owner, *_ in variables_of(step)][:1])
    if any(len(owners) > 1 for owners in models.values()) and not calls_on(call.receiver, "build"):
        yield for_any(call)


@rule.on_method(f"{OPTIMIZER}.apply_gradients")
def applied_again(call: Call) -> Iterator[Finding]:
    """One call that meets other variables each time: those of each instance, or of each item."""
    pairs, optimizer = call.argument("grads_and_vars", position=0), call.receiver
    if not (pairs and optimizer) or era_of(call.node).is_current:
        return
    roots = [name for given in variables_in(pairs) for name in roots_of(given)]
    repeats = [found for name in roots for found in repetitions(name, call)]
    repeats += [loop for name in roots for loop in renewals(name, call)]
    made = optimizers(optimizer) if repeats else set()
    if any(not is_made_in(one, part) for one in made for part in repeats):
        if not calls_on(optimizer, "build"):
            yield for_any(call)


def variables_in(pairs: Value) -> Iterator[Value]:
    for found in infer(pairs):
        match found.node:
            case ast.Call(ast.Name("zip"), [_, given]) | ast.List([ast.Tuple([_, given])]):
                yield found.at(given)


def roots_of(variables: Value) -> list[ast.Name]:
    """The `layer` of `layer.weights`, or the `self` and `i` of `self.parts[i].weights`."""
    spelt = [one.node for one in infer(variables) if isinstance(one.node, ast.Attribute | ast.List)]
    return walk([*spelt, variables.node], ast.Name)


def renewals(owner: ast.Name, step: Call) -> Iterator[ast.AST]:
    """The loops round the step that make a new model or variable each time."""
    loops = [loop for loop in ancestors(step.node) if isinstance(loop, ast.For | ast.While)]
    for made in filter(None, map(as_call, infer(owner) if loops else ())):
        if made.calls("tensorflow.Variable") or is_instance(made, LAYER):
            yield from (loop for loop in loops if is_made_in(made, loop))


def repetitions(owner: ast.Name, step: Call) -> Iterator[ast.AST]:
    """The pieces of code that each give the name another meaning whenever they run."""
    for binding in definitions(owner):
        if cls := class_of_self(binding):
            sites = instantiations(cls)
            loops = filter(None, (enclosing(site, *LOOPS) for site in sites))
            is_twice = any(precedes(one, other) for one in sites for other in sites)
            own = [node for node in walk(cls, ast.Call) if function_of(node)]
            if any(one.node not in own for one in optimizers(step.receiver)):
                yield from [*loops, *(sites if is_twice and is_shared(step, sites) else [])]
        elif (loop := enclosing(binding, ast.For)) and contains(loop.target, binding):
            if not isinstance(loop.iter, ast.List | ast.Tuple) and not is_picked(step, loop):
                yield loop


def is_shared(step: Call, sites: list[ast.Call]) -> bool:
    """Whether there are fewer optimizers than objects that step with one."""
    return len(optimizers(step.receiver)) < len(sites)


def is_picked(step: Call, loop: ast.For) -> bool:
    """Whether the optimizer may change with the loop's item, as `model.optimizer` does."""
    names = walk(step.node.func, ast.Name)
    return any(contains(loop, binding) for name in names for binding in definitions(name))


def for_any(step: Call) -> Finding:
    given = step.written[0] if len(step.written) == 1 and not step.unpacks else None
    new = "$support.apply_to_any({optimizer}, {pairs})"
    fix = None
    if given and step.receiver and isinstance(parent(step.node), ast.Expr):
        fix = Fix(replace(step, code(new, optimizer=step.receiver, pairs=given)))
    return Finding(step, f"{CAUSE}; first build it on all that it will get", fix)


def variables_of(step: Call) -> Iterator[tuple[Value, Value, str]]:
    """For `apply_gradients(zip(gradients, model.weights))`, the model, its name and `weights`."""
    pairs = step.argument("grads_and_vars", position=0)
    zipped = infer(pairs).only if pairs else None
    match zipped.node if zipped else None:
        case ast.Call(ast.Name("zip"), [_, variables]) if zipped:
            found = infer(zipped.at(variables)).only
            if found and isinstance(found.node, ast.Attribute):
                for model in in_turn(found.at(found.node.value), step):
                    if (owner := infer(model).only) and isinstance(owner.node, ast.Call):
                        yield owner, model, found.node.attr


def in_turn(model: Value, step: Call) -> list[Value]:
    """The models of `for model in (first, second)`, if one optimizer lasts through that loop."""
    loop = enclosing(step.node, ast.For)
    if not (loop and isinstance(loop.iter, ast.List | ast.Tuple)):
        return [model]
    if any(is_made_in(one, loop) for one in optimizers(step.receiver)):
        return [model]
    names = list(map(dotted, getattr(loop.target, "elts", [loop.target])))
    rows = [getattr(row, "elts", []) if len(names) > 1 else [row] for row in loop.iter.elts]
    if dotted(model.node) not in names or any(len(row) != len(names) for row in rows):
        return [model]
    return [model.at(row[names.index(dotted(model.node))]) for row in rows]
