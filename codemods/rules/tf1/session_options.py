"""Keras scripts made a Session only to hand it a `ConfigProto`, and Keras 3 has no Session.

The same options are now set through `tf.config`, so the program stays eager and needs no
`compat.v1`. A share of GPU memory has no counterpart, and becomes growth on demand.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from codemods.api.aliases import KERAS, is_tensorflow
from codemods.domain.graphs.graph_mode import needs_graph, trains_with_keras
from codemods.domain.graphs.relocation import is_exported
from codemods.domain.graphs.sessions import SESSIONS, hands_to_keras, is_idle
from codemods.edits import Code, code, delete, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.placement import means_the_same_at, unused_name
from codemods.infer.uses import uses
from codemods.project.names import qualified
from codemods.project.references import references
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, function_of, module_of, parent, position, statement_of

rule = Rule("session-options", __doc__)

MESSAGES = ("tensorflow.ConfigProto", "tensorflow.GPUOptions")
SETTERS = {
    "intra_op_parallelism_threads": "config.threading.set_intra_op_parallelism_threads",
    "inter_op_parallelism_threads": "config.threading.set_inter_op_parallelism_threads",
    "allow_soft_placement": "config.set_soft_device_placement",
    "log_device_placement": "debugging.set_log_device_placement",
}
GROWTH = """for {gpu} in $tensorflow.config.list_physical_devices("GPU"):
    $tensorflow.config.experimental.set_memory_growth({gpu}, {on})"""
FRACTION = "per_process_gpu_memory_fraction"
STARTS_NOTHING = ("seed", "Proto", "Options", "Session", "session", "verbosity", "graph", "logger")


@dataclass
class Setup:
    """The statements that configure a Session, and the options that they set."""

    statements: set[ast.stmt] = field(default_factory=set)
    options: dict[str, ast.expr] = field(default_factory=dict)
    is_plain: bool = True
    """Whether the statements do nothing else, so that they can go."""

    def take(self, node: ast.AST) -> None:
        """Add the statement that holds a call or a setting."""
        statement = statement_of(node)
        targets = getattr(statement, "targets", [])
        self.is_plain &= isinstance(statement, ast.Expr | ast.Assign) and len(targets) < 2
        self.is_plain &= not any(isinstance(t, ast.Name) and is_exported(t) for t in targets)
        self.statements.add(statement)

    def read(self, given: ast.AST) -> None:
        """Add a `ConfigProto` or `GPUOptions`, with the fields that are set on it later."""
        message = as_call(infer(given).only)
        if message is None or not message.calls(*MESSAGES) or message.unpacks:
            self.is_plain = False
            return
        self.take(message.node)
        for keyword in message.node.keywords:
            if keyword.arg == "gpu_options":
                self.read(keyword.value)
            else:
                self.options[keyword.arg or ""] = keyword.value
        for use in uses(message.node):
            setting: ast.AST = use
            while isinstance(above := parent(setting), ast.Attribute):
                setting = above
            if isinstance(setting, ast.Attribute) and isinstance(above, ast.Assign):
                self.options[setting.attr] = above.value
                self.is_plain &= setting in above.targets
                self.take(setting)
            else:
                self.is_plain &= use is given or use is message.node


@rule.on_call(*SESSIONS)
def idle_session(session: Call) -> Iterator[Finding]:
    node = session.node
    module = module_of(node)
    has_keras = any(KERAS.match(r.name) for r in references(module)) or trains_with_keras(node)
    if not has_keras or isinstance(parent(node), ast.withitem) or not is_idle(node):
        return
    handovers = list(filter(None, map(hands_to_keras, uses(node))))
    is_broken = handovers or (".compat." not in (session.name or "") and trains_with_keras(node))
    if not is_broken or needs_graph(node):
        return
    setup = Setup()
    for use in [node, *uses(node)]:
        setup.take(use)
    if config := session.argument("config"):
        setup.read(config.node)
    message = "Keras no longer runs in a Session; set its options with tf.config"
    fix = native_setup(setup, statement_of(node))
    covers = [r.node for r in references(module) if statement_of(r.node) in setup.statements]
    yield Finding(session, message, fix, covers=covers if fix else ())


def native_setup(setup: Setup, place: ast.stmt) -> Fix | None:
    lines = [setter(name, value, place) for name, value in setup.options.items()]
    # A server hands its Session over again for each request, which can go wherever it is.
    settings = (s for s in setup.statements if not hands_over(s))
    is_together = all(parent(statement) is parent(place) for statement in settings)
    is_portable = all(means_the_same_at(value, place) for value in setup.options.values())
    if None in lines or not (setup.is_plain and is_together and is_portable):
        return None
    if FRACTION in setup.options and "allow_growth" in setup.options:
        del lines[list(setup.options).index(FRACTION)]
    holes = {f"line{number}": line for number, line in enumerate(lines) if line}
    new = code("\n".join(f"{{{name}}}" for name in holes), **holes)
    edits = [delete(statement) for statement in setup.statements - {place}]
    edits.append(replace(place, new) if lines else delete(place))
    return Fix(*edits, assumes=assumption(setup, place))


def hands_over(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(args=[ast.Name() | ast.Attribute() as session])):
            return hands_to_keras(session) is not None
    return False


def setter(name: str, value: ast.expr, place: ast.stmt) -> Code | None:
    if name in SETTERS:
        return code(f"$tensorflow.{SETTERS[name]}({{value}})", value=value)
    if name in ("allow_growth", FRACTION):
        return code(GROWTH, gpu=unused_name("gpu", place), on="True" if name == FRACTION else value)
    match name, value:
        case "device_count", ast.Dict(keys=[key], values=[count]):
            if (constant(key), constant(count)) == ("GPU", 0):
                return code('$tensorflow.config.set_visible_devices([], "GPU")')
    return None


def assumption(setup: Setup, place: ast.stmt) -> str | None:
    if FRACTION in setup.options:
        return "taking GPU memory on demand will do in place of a fixed share"
    names = (qualified(node) or "" for s in setup.statements for node in ast.walk(s))
    if any(name.endswith(("_initializer", "_variables")) for name in names):
        return "running the initializer was not meant to reset weights"
    calls = (r for r in references(module_of(place)) if call_of(r.node) and is_tensorflow(r.name))
    earlier = (r for r in calls if position(r.node) < position(place) and not function_of(r.node))
    if setup.options and (
        function_of(place) or not all(r.name.endswith(STARTS_NOTHING) for r in earlier)
    ):
        return "TensorFlow has computed nothing yet when this runs, as tf.config requires"
    return None
