"""Random initializers have other defaults than in TensorFlow 1: a `stddev` of 0.05, not 1.

With a seed they also draw other numbers, so a seeded one goes to `compat.v1`.
"""

from collections.abc import Iterator

from codemods.domain.graphs.compat_v1 import in_v1, is_tf1_call
from codemods.domain.graphs.graph_mode import is_tf1_graph
from codemods.edits import add_argument, code, replace
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule

rule = Rule("initializer-defaults", __doc__, training_only=True)

OLD_DEFAULTS = {
    "tensorflow.random_normal_initializer": {"stddev": "1.0"},
    "tensorflow.random_uniform_initializer": {"minval": "0.0", "maxval": "1.0"},
}


@rule.on_call(*OLD_DEFAULTS)
def old_defaults(call: Call) -> Iterator[Finding]:
    name = call.name or ""
    if name not in OLD_DEFAULTS or not is_tf1_call(call) or is_tf1_graph(call.node):
        return
    left_out = {key: old for key, old in OLD_DEFAULTS[name].items() if not call.argument(key)}
    if call.argument("dtype"):
        return  # Today's form takes none, so `reordered-arguments` sends the call to compat.v1.
    if call.argument("seed") or call.unpacks:
        fix = Fix(replace(call.node.func, code(f"${in_v1(name)}")))
        yield Finding(call, f"{name} now draws other numbers; use {in_v1(name)}", fix, silent=True)
    elif left_out:
        fix = Fix(*(add_argument(call, key, old) for key, old in left_out.items()))
        given = ", ".join(f"{key}={old}" for key, old in left_out.items())
        yield Finding(call, f"{name} now has other defaults; pass {given}", fix, silent=True)


@rule.on_call("tensorflow.zeros_initializer", "tensorflow.ones_initializer")
def with_a_dtype(call: Call) -> Iterator[Finding]:
    if call.written and is_tf1_call(call) and not is_tf1_graph(call.node):
        old = in_v1(call.name or "")
        fix = Fix(replace(call.node.func, code(f"${old}")))
        yield Finding(call, f"{call.name} no longer takes a dtype; use {old}", fix, call.keywords)
