"""One program has both Session code and code that must run eagerly, such as Keras's `fit`.

Keras 2 ran on the Session's graph. Keras 3 cannot train or predict with eager execution off, and
placeholders cannot be made with it on, so no switch serves both. Session code that keeps to a
`tf.Graph` of its own is fine, and the fix gives one to a lone `tf.summary.FileWriter`.
"""

import ast
import re
from collections.abc import Iterator

from codemods.domain.graphs.graph_mode import Program, borrows_a_graph, programs_of, signs_in
from codemods.domain.graphs.sessions import is_in_own_graph
from codemods.domain.graphs.support_uses import receivers
from codemods.edits import replace
from codemods.infer.calls import Call
from codemods.infer.models.kinds import Kind, must_be
from codemods.project.classes import subclasses
from codemods.project.era import era_of
from codemods.project.mentions import mentions
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module, Project
from codemods.project.queries import summary
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import (
    call_of,
    last_name,
    module_of,
    parent,
    statement_of,
    text_of,
    where,
)

rule = Rule("mixed-execution", __doc__)

GRAPH_STATE = (
    *("tensorflow.get_variable", "tensorflow.get_collection", "tensorflow.gradients"),
    *("tensorflow.global_variables", "tensorflow.trainable_variables", "tensorflow.train.Saver"),
)
WRITER = "tensorflow.summary.FileWriter"
WEIGHTLESS = re.compile(
    r"Pool|Dropout|Padding|Cropping|Sampling|\.(Flatten|Reshape|Activation|Lambda|(Leaky)?ReLU)$"
)
WAYS_OUT = (
    "compute this eagerly, or build and run it inside `with tf.Graph().as_default():`, "
    "apart from the rest"
)


@rule.on_module
def both_modes(module: Module) -> Iterator[Finding]:
    if not signs_in(module).session:
        return
    for program in programs_of(module):
        first, needs_eager = program.needs_graph, program.needs_eager
        # Where eager execution is only ever enabled by choice, a switch beside it is a full port.
        is_settled = program.switches and not program.keras_loop
        if first and needs_eager and first.module is module and not is_settled:
            if was_always_eager(program, module.project):
                continue
            graph, eager = first.node, needs_eager.node
            cause = f"{name_of(graph)} needs eager execution off, and {place_of(eager)} needs it on"
            if isinstance(graph, ast.Call) and is_a_plain_writer(graph, program):
                fix = Fix(replace(graph.func, "$support.file_writer"))
                yield Finding(graph.func, f"{cause}; open it inside a graph of its own", fix)
            else:
                yield Finding(statement_of(graph), f"{cause}; {WAYS_OUT}")
            return


def is_a_plain_writer(call: ast.Call, program: Program) -> bool:
    """A writer that gets summaries which Python fills in needs no graph after it is opened."""
    others = (node for node in program.graph_code if isinstance(node, ast.Call))
    return all(refers_to(other.func, WRITER) for other in [call, *others])


def was_always_eager(program: Program, project: Project) -> bool:
    """Then the Session code met eager execution on TensorFlow 1 too, and nothing has changed."""
    return any(map(turns_eager_on_import, filter(None, map(project.module, program.files))))


@summary
def turns_eager_on_import(module: Module) -> bool:
    return any(isinstance(parent(statement_of(c)), ast.Module) for c in signs_in(module).eager)


@rule.on_module
def graph_state_beside_keras(module: Module) -> Iterator[Finding]:
    calls = [call for call in signs_in(module).graph if Call(call).calls(*GRAPH_STATE)]
    programs = programs_of(module) if calls else []
    # A program that chose eager execution itself had no graph state in TensorFlow 1 either.
    eager = [
        p for p in programs if not (p.needs_graph or p.switches) and p.needs_eager is p.keras_loop
    ]
    eager = [program for program in eager if not borrows_a_graph(program, module.project)]
    # A file that other programs run as a graph is only in doubt where Keras trains beside it.
    is_eager_now = len(eager) == len(programs) or any(p.keras_loop for p in eager)
    if call := next((c for c in calls if is_eager_now and not is_in_own_graph(c)), None):
        cause = f"{name_of(call)} works on the default graph, but Keras needs eager execution"
        step = "use add_weight, a model's own lists of weights and tf.GradientTape instead"
        yield Finding(statement_of(call), f"{cause}; {step}", silent=True)


@rule.on_method(".gradient_override_map")
def overridden_gradients(call: Call) -> Iterator[Finding]:
    programs = programs_of(module_of(call.node))
    if era_of(call.node).is_tf1 and any(p.keras_loop and not p.graph_code for p in programs):
        cause = "Keras 3 takes gradients with a tape, which ignores this map"
        yield Finding(call, f"{cause}; use tf.custom_gradient", silent=True)


@rule.on_call("tensorflow.train.Saver")
def keras_variables_saved(call: Call) -> Iterator[Finding]:
    programs = programs_of(module_of(call.node))
    layers = (x for p in programs if p.is_graph for x in p.keras_layers if may_have_weights(x, p))
    if layer := next(layers, None):
        cause = f"Keras 3 names the variables of layers like {place_of(layer)} in its own way"
        step = "to restore an old checkpoint, give var_list a dict from its names to the variables"
        names = call.argument("var_list")
        if names is None or not must_be(names, Kind.DICT):
            yield Finding(statement_of(call.node), f"{cause}; {step}")


def may_have_weights(layer: ast.AST, program: Program) -> bool:
    if isinstance(cls := parent(layer), ast.ClassDef):
        names = (name for member in [cls, *subclasses(cls)] for name in mentions(member))
        return any(call_of(name) and module_of(name).path in program.files for name in names)
    is_test = any(last_name(call.node.func) == "isinstance" for call in receivers(layer))
    return not is_test and not WEIGHTLESS.search(qualified(getattr(layer, "func", layer)) or "")


def name_of(node: ast.AST) -> str:
    return text_of(getattr(node, "func", node))


def place_of(node: ast.AST) -> str:
    return f"{name_of(node)} ({where(node)})"
