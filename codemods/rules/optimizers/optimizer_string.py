"""An optimizer that `compile` is given by name has other defaults or arithmetic today.

`"adadelta"` trained at a rate of 1.0 up to Keras 2.3, and trains at 0.001 now. `"rmsprop"`, which
`compile` also uses by default, added epsilon outside the square root before TensorFlow 2.11.
"""

import ast
from collections.abc import Iterator

from codemods.analysis.calls import Argument, Call
from codemods.analysis.constants import constant
from codemods.analysis.era import era_of
from codemods.analysis.model_calls import doubt_about, on_model
from codemods.analysis.optimizers import KINDS, Optimizer
from codemods.analysis.placement import is_pure
from codemods.analysis.values import origins
from codemods.edits import Edit, Quoted, Text, add_argument, code, keyword, replace
from codemods.rule import Finding, Fix, Rule

rule = Rule("optimizer-string", __doc__)

BY_NAME = {kind.lower(): kind for kind in KINDS}


@rule.on_method(".compile")
def named(written: Call) -> Iterator[Finding]:
    call = on_model(written) if era_of(written.node).is_legacy else None
    given = call.argument("optimizer") if call else None
    if call is None or (given is None and (call.unpacks or not call.argument("loss"))):
        return
    names = [constant(found) for found in origins(given)] if given else ["rmsprop"]
    for name in dict.fromkeys(n for n in names if isinstance(n, str) and n.lower() in BY_NAME):
        optimizer = Optimizer(BY_NAME[name.lower()], call.name or "", era_of(call.node))
        defaults = optimizer.changed_defaults
        if not (defaults or optimizer.lost_arithmetic) or (given and is_replaced(given, name)):
            continue
        owner = "support.Legacy" if optimizer.lost_arithmetic else "keras.optimizers."
        arguments = [keyword(*pair) for pair in defaults.items()]
        new = code(f"${owner}{optimizer.kind}({{all}})", all=arguments)
        edit = in_place_of(given, name, new) if given else add_argument(call, "optimizer", new)
        doubt = doubt_about(written) or (optimizer.doubt if defaults else None)
        cause = "had other defaults" if defaults else optimizer.lost_arithmetic
        message = f'"{name}" {cause}; pass an optimizer that takes the old steps'
        yield Finding(
            given or call, message, Fix(edit, assumes=doubt) if edit else None, silent=True
        )


def in_place_of(given: Argument, name: str, new: Text) -> Edit | None:
    """A variable keeps its string, which may also be printed or serve several models."""
    if isinstance(given.node, ast.Constant):
        return replace(given, new)
    choice = code(
        "{new} if {given} == {name} else {given}", new=new, given=given, name=Quoted(name)
    )
    return replace(given, choice) if is_pure(given) else None


def is_replaced(given: Argument, name: str) -> bool:
    tests = (node for node in ast.walk(given.node) if isinstance(node, ast.Compare))
    return any(constant(test.comparators[0]) == name for test in tests)
