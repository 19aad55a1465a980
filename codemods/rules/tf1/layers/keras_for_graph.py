"""Keras 3's regularizers and initializers go wrong on the variables of a TensorFlow 1 graph.

Its regularizers and constraints reject reference variables. An initializer gives the same numbers
to every variable that shares it, heeds no graph seed, and draws others than before from its own.
"""

from collections.abc import Iterator

from codemods.api.aliases import KERAS, V1, plain
from codemods.api.carried import importable_cell
from codemods.api.snapshot import TF1_15, TODAY
from codemods.domain.graphs.graph_mode import has_v1_behavior
from codemods.domain.graphs.support_uses import pieces_of, receivers
from codemods.edits import add_argument, code, name_argument, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.uses import uses
from codemods.project.era import era_of
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of

rule = Rule("keras-for-graph", __doc__)

VARIABLE_MAKERS = ("tensorflow.get_variable", "tensorflow.variable_scope", "tensorflow.Variable")
FACTORS = {
    "l1": {"l1": "0.01"},
    "L1": {"l1": "0.01"},
    "l2": {"l2": "0.01"},
    "L2": {"l2": "0.01"},
    "l1_l2": {"l1": "0.01", "l2": "0.01"},
    "L1L2": {"l1": "0.0", "l2": "0.0"},
}
# Keras's forms of these were those of compat.v1 with other defaults.
NARROWER = {
    "RandomNormal": ("random_normal_initializer", {"stddev": "0.05"}),
    "TruncatedNormal": ("truncated_normal_initializer", {"stddev": "0.05"}),
    "RandomUniform": ("random_uniform_initializer", {"minval": "-0.05", "maxval": "0.05"}),
}


@rule.on_reference(when=KERAS.match)
def given_to_graph(reference: Reference) -> Iterator[Finding]:
    family, _, last = plain(reference.name).rpartition(".")
    node = call_of(reference.node)
    if node is None or not family.startswith("keras."):
        return
    call = Call(node)
    if family == "keras.initializers":
        yield from initializer(call, last)
    elif family == "keras.regularizers" and last in FACTORS and meets_reference_variable(call):
        message = f"Keras 3's {last} rejects reference variables; use graph_regularizer"
        yield Finding(call, f"{message} from tf_legacy.py", as_support(call, FACTORS[last]))
    elif family == "keras.constraints" and meets_reference_variable(call):
        step = "wrap it as lambda v: constraint(tf.convert_to_tensor(v))"
        yield Finding(call, f"Keras 3's {last} rejects reference variables; {step}")


def takers(call: Call) -> list[Call]:
    return [taker for use in uses(call.node) for taker in receivers(use)]


def meets_reference_variable(call: Call) -> bool:
    """The layers of the support code convert their variables first, so they do not count."""
    if not has_v1_behavior(call.node):
        return False
    for taker in takers(call):
        names = {piece.title for piece in pieces_of(taker.at(taker.node.func))}
        if taker.calls(*VARIABLE_MAKERS) or names & {"slim_variable", "model_variable"}:
            if constant(taker.argument("use_resource")) is not True:
                return True
    return False


def as_support(call: Call, defaults: dict[str, str]) -> Fix | None:
    edits = [replace(call.node.func, code("$support.graph_regularizer"))]
    for position, (name, default) in enumerate(defaults.items()):
        if given := call.argument(name, "l", position=position):
            edits += [name_argument(given, name)] if given.keyword != name else []
        elif default != "0.0":
            edits.append(add_argument(call, name, default))
    return None if call.unpacks else Fix(*edits)


def initializer(call: Call, last: str) -> Iterator[Finding]:
    old = TF1_15.get(f"tensorflow.keras.initializers.{last}")
    if old is None or old.signature is None or not old.signature.names("seed"):
        return
    if not (era_of(call.node).is_tf1 or has_v1_behavior(call.node)):
        return
    if not any(map(makes_variables, takers(call))):
        return
    aliases = [plain(name).removeprefix("tensorflow.") for name in old.names]
    twins = (name for name in aliases if "keras" not in name and TODAY.has(f"{V1}.{name}"))
    narrower = (NARROWER[key] for key in NARROWER if f"keras.initializers.{key}" in aliases)
    twin, defaults = next(narrower, None) or (min(twins, key=len, default=""), {})
    added = [
        add_argument(call, key, value) for key, value in defaults.items() if not call.argument(key)
    ]
    fix = Fix(replace(call.node.func, code(f"${V1}.{twin}")), *added)
    cause = f"Keras 3's {last} repeats its numbers, and heeds no graph seed"
    is_fixable = twin and not (added and call.unpacks)
    yield Finding(
        call,
        f"{cause}; use {V1}.{twin or 'initializers'}",
        fix if is_fixable else None,
        silent=True,
        training_only=True,
    )


def makes_variables(call: Call) -> bool:
    is_cell = importable_cell(call.name or "") is not None
    return is_cell or call.calls(*VARIABLE_MAKERS) or bool(pieces_of(call.at(call.node.func)))
