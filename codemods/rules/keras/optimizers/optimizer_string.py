"""An optimizer that `compile` is given by name has other defaults or arithmetic today.

`"adadelta"` trained at a rate of 1.0 up to Keras 2.3, and trains at 0.001 now. `"rmsprop"`, which
`compile` also uses by default, added epsilon outside the square root before TensorFlow 2.11.
`"adagrad"` started its sums at 0 up to TensorFlow 2.2, though the class started them at 0.1.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.model_calls import assumed_model, on_model
from codemods.domain.keras.optimizers import BY_NAME, NADAM_DIFFERS, Generation, Optimizer
from codemods.edits import Code, Edit, Quoted, Text, add_argument, code, keyword, replace
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant, constants
from codemods.infer.placement import is_lookup
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import module_of

rule = Rule("optimizer-string", __doc__, training_only=True)


@rule.on_method(".compile")
def named(written: Call) -> Iterator[Finding]:
    call = on_model(written) if era_of(written.node).is_legacy else None
    given = call.argument("optimizer") if call else None
    if call is None or (given is None and (call.unpacks or not call.argument("loss"))):
        return
    names = constants(given) if given else ["rmsprop"]
    yield from by_name(call, given, names, assumed_model(written))


@rule.on_call("keras.optimizers.get")
def looked_up(call: Call) -> Iterator[Finding]:
    if era_of(call.node).is_legacy and (given := call.argument("identifier")):
        yield from by_name(call, given, constants(given), None)


def by_name(
    call: Call, given: Argument | None, names: list[object], doubt: str | None
) -> Iterator[Finding]:
    objects, causes = {}, []
    for name in (n for n in names if isinstance(n, str) and n.lower() in BY_NAME):
        optimizer = Optimizer(BY_NAME[name.lower()], call.name or "", module_of(call.node))
        defaults = optimizer.changed_defaults
        if optimizer.kind == "Nadam" and optimizer.generation is Generation.THIRD:
            yield Finding(given or call, NADAM_DIFFERS, silent=True)
        if not (defaults or optimizer.needs_old_class) or (given and is_replaced(given, name)):
            continue
        plain = f"keras.optimizers.{optimizer.kind}"
        cls = f"support.{optimizer.old_class}" if optimizer.needs_old_class else plain
        arguments = [keyword(*pair) for pair in defaults.items()]
        objects[name] = code(f"${cls}({{all}})", all=arguments)
        doubt = doubt or (optimizer.doubt if defaults else None)
        causes.append(f'"{name}" {"had other defaults" if defaults else optimizer.why_old_class}')
    if objects:
        first = next(iter(objects.values()))
        edit = in_place_of(given, objects) if given else add_argument(call, "optimizer", first)
        message = f"{', and '.join(causes)}; pass an optimizer that takes the old steps"
        fix = Fix(edit, assumes=doubt) if edit else None
        yield Finding(given or call, message, fix, silent=True)


def in_place_of(given: Argument, objects: dict[str, Code]) -> Edit | None:
    """A variable keeps its string, which may also be printed or serve several models."""
    if isinstance(given.node, ast.Constant):
        return replace(given, objects[str(given.node.value)])
    choice: Text = given
    for name, new in reversed(objects.items()):
        form = "{new} if {given} == {name} else {other}"
        choice = code(form, new=new, given=given, name=Quoted(name), other=choice)
    return replace(given, choice) if is_lookup(given) else None


def is_replaced(given: Argument, name: str) -> bool:
    tests = (node for node in ast.walk(given.node) if isinstance(node, ast.Compare))
    return any(constant(test.comparators[0]) == name for test in tests)
