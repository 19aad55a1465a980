"""Layers other than `Embedding` no longer take `weights=`.

Constant initializers give a layer the same weights at the same moment: when it is built.
"""

import ast
from collections.abc import Iterator

from codemods.api.moves import rows
from codemods.edits import Text, add_argument, code, drop_argument
from codemods.infer import infer
from codemods.infer.calls import Argument, Call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.placement import EFFECTS
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import last_name, walk

rule = Rule("initial-weights", __doc__)

ORDER: dict[str, list[str]] = rows("initial_weights")
SWITCHES = {"bias": "use_bias", "gamma": "scale", "beta": "center"}


@rule.on_call(*ORDER)
def given(call: Call) -> Iterator[Finding]:
    weights = call.argument("weights")
    if weights is None or call.unpacks or constant(weights) is None:
        return
    names = next(order for layer, order in ORDER.items() if call.calls(layer))
    switches = {name: call.argument(SWITCHES.get(name, "")) for name in names}
    if not all(switch is None or constant(switch) in (True, False) for switch in switches.values()):
        return
    names = [name for name, switch in switches.items() if switch is None or constant(switch)]
    options: dict[str, Text] = {
        f"{name}_initializer": code("$keras.initializers.Constant({array})", array=array)
        for name, array in zip(names, arrays(weights, len(names)), strict=False)
    }
    if call.calls("keras.layers.LSTM"):
        options["unit_forget_bias"] = "False"
    overruled = [call.arguments[name] for name in options if name in call.arguments]
    if len(options) >= len(names) and all(argument.keyword for argument in overruled):
        added = (add_argument(call, name, value) for name, value in options.items())
        assumes = "the weights are never None" if infer(weights).unknown else None
        fix = Fix(*map(drop_argument, [weights, *overruled]), *added, assumes=assumes)
        yield Finding(weights, "layers no longer take weights; pass constant initializers", fix)


def arrays(weights: Argument, count: int) -> list[Text]:
    """The code for each array; none where the list may be absent, or cannot be worked out twice."""
    node = weights.node
    if isinstance(node, ast.List | ast.Tuple):
        return [] if walk(node, ast.Starred) or len(node.elts) != count else list(node.elts)
    effects = (e for e in walk(node, *EFFECTS) if last_name(getattr(e, "func", e)) != "get_weights")
    if any(effects) or may_be(weights, Kind.NONE):
        return []
    return [code(f"{{weights}}[{index}]", weights=weights) for index in range(count)]
