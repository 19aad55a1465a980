"""A loss reads a symbolic tensor, which only worked with eager execution off.

Keras 3 fails on both: on the captured tensor, and on `disable_eager_execution()`. The model gets a
`train_step` and a `test_step` that make one forward pass, and the loss reads each tensor's value in
that pass through `live`. Where the tensors are inputs or layers' results with names beside the
model, and the project saves no whole model, that is a short subclass in the same file. Elsewhere it
is support code. Metrics that capture tensors are treated alike. The switch and
`experimental_run_tf_function` go, but the switch stays where Session code needs it.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.frozen import WEIGHT_LISTS, frozen_in
from codemods.domain.graphs.graph_mode import needs_graph, programs_of, trains_with_keras
from codemods.domain.keras.captures import Captures, captures_of, compile_calls, is_live, objectives
from codemods.domain.keras.model_classes import WRITTEN_TO_CAPTURE, class_names, kind_of
from codemods.edits import Edit, code, delete, drop_argument, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import may_be_true
from codemods.infer.models.instances import MODEL, is_instance
from codemods.infer.placement import is_pure
from codemods.infer.values import Value
from codemods.project.classes import find_method
from codemods.project.names import refers_to
from codemods.project.project import Module
from codemods.project.support_code.copies import is_support
from codemods.rule import Finding, Fix, Note, Rule
from codemods.rules.keras.losses.eager_loss import own_steps
from codemods.syntax.tree import contains, last_name, module_of, parent, text_of, walk

rule = Rule("eager-loss", __doc__)

SWITCH = "tensorflow.compat.v1.disable_eager_execution"
V1_BEHAVIOUR = "tensorflow.compat.v1.disable_v2_behavior"
CAPTURING = {
    "Model": "CapturingModel",
    "Sequential": "CapturingSequential",
    "ExtendableModel": "CapturingExtendableModel",
}
NO_GRAPH = "Keras 3 cannot train or predict with eager execution off"
BY_HAND = "make the tensor an output of the model, and compute the loss in train_step and test_step"


@rule.on_module
def captured_tensors(module: Module) -> Iterator[Finding]:
    for call in compile_calls(module):
        for objective in objectives(call):
            captures = captures_of(objective)
            if captures.reads or captures.hidden:
                yield from captured_by(objective, captures)


def captured_by(objective: Argument, captures: Captures) -> Iterator[Finding]:
    model = objective.call.receiver
    assert model
    names = ", ".join(dict.fromkeys(map(text_of, [*captures.reads, *captures.hidden])))
    subject = "a metric" if "metrics" in (objective.keyword or "") else "the loss"
    cause = (
        f"{subject} reads a symbolic tensor ({' '.join(names.split())}), which has no value today"
    )
    if is_done(model, captures):
        return
    if step := obstacle(objective.call, model, captures):
        yield Finding(objective, f"{cause}; {step}")
        return
    is_begun = any(map(is_live, captures.reads))
    if edits := (None if is_begun else own_steps.edits(objective.call)) or general(model, captures):
        message = f"{cause}; take it from the forward pass, in train_step and test_step"
        yield Finding(objective, message, Fix(*edits))


def is_done(model: Value, captures: Captures) -> bool:
    are_live = all(getattr(parent(read), "attr", None) == "live" for read in captures.reads)
    kinds = {kind_of(name) for name in class_names(model) or []}
    return are_live and not captures.hidden and kinds == {WRITTEN_TO_CAPTURE}


def general(model: Value, captures: Captures) -> list[Edit]:
    reads = (read for read in captures.reads if not is_live(read))
    edits = [replace(read, code("$support.live({read})", read=read)) for read in reads]
    for name in class_names(model) or []:
        if new := CAPTURING.get(kind_of(name) or ""):
            edits.append(replace(name, f"$support.{new}"))
    return edits


def obstacle(compile_call: Call, model: Value, captures: Captures) -> str | None:
    """The step to take by hand, if the tensors cannot be given their values here."""
    if captures.hidden:
        return f"it goes to code outside the project, so {BY_HAND}"
    if any(is_of_inner_model(read, captures) for read in captures.reads):
        return "make that model once, outside the loss, and run tfmod again"
    if class_names(model) is None:
        return "wrap the model as keras.Model(model.input, model.output), and run tfmod again"
    if infer(model).may(has_own_steps):
        return f"the model has steps of its own, so {BY_HAND}"
    decorators = [d for f in captures.functions for d in getattr(f, "decorator_list", [])]
    if any(refers_to(name, "tensorflow.function") for name in walk(decorators, ast.expr)):
        return "remove its tf.function, as the step is compiled anyway, and run tfmod again"
    takes_gradients = any(
        last_name(c.func) == "gradients" for c in walk(captures.functions, ast.Call)
    )
    if takes_gradients and may_be_true(compile_call.argument("run_eagerly")):
        return "remove run_eagerly, which rules out gradients(), and run tfmod again"
    return None


def is_of_inner_model(read: ast.expr, captures: Captures) -> bool:
    """Whether the tensor belongs to a model that the loss itself makes, as a perceptual one may."""
    made = (found for name in walk(read, ast.Name) for found in infer(name))
    inner = (m for m in made if any(contains(f, m.node) for f in captures.functions))
    return any(isinstance(m.node, ast.Call) and is_instance(m, MODEL) for m in inner)


def has_own_steps(model: Value) -> bool:
    cls = project_class(model)
    steps = filter(None, (cls and find_method(cls, step) for step in ("train_step", "test_step")))
    return any(not is_support(step) for step in steps)


@rule.on_method(".compile")
def flag(call: Call) -> Iterator[Finding]:
    if argument := call.argument("experimental_run_tf_function"):
        assumes = None if is_pure(argument) else "working out the argument has no side effect"
        message = "compile no longer takes experimental_run_tf_function; remove it"
        yield Finding(argument, message, Fix(drop_argument(argument), assumes=assumes))


@rule.on_call(SWITCH, V1_BEHAVIOUR)
def switch(call: Call) -> Iterator[Finding]:
    if needs_graph(call.node) or not runs_keras(call.node):
        return
    statement, fix = parent(call.node), None
    if any(map(frozen_in, modules_run_with(call.node))):
        yield Finding(call, f"{NO_GRAPH}; remove this call once no frozen-tensor finding is left")
        return
    if isinstance(statement, ast.Expr):
        has_graph_names = call.calls(V1_BEHAVIOUR)
        assumes = (
            "nothing relies on TensorFlow 1's shapes or variables" if has_graph_names else None
        )
        fix = Fix(delete(statement), assumes=assumes)
    yield Finding(call, f"{NO_GRAPH}; remove this call", fix)


def modules_run_with(node: ast.AST) -> list[Module]:
    home = module_of(node)
    files = dict.fromkeys(path for program in programs_of(home) for path in program.files)
    return list(filter(None, map(home.project.module, files)))


def runs_keras(node: ast.AST) -> bool:
    """Whether the program fits or predicts, or compiles a model for others to do so."""
    calls = (call for module in modules_run_with(node) for call in compile_calls(module))
    return trains_with_keras(node) or any(
        c.receiver and is_instance(c.receiver, MODEL) for c in calls
    )


@rule.on_call("tensorflow.nn.sampled_softmax_loss", "tensorflow.nn.nce_loss")
def kernel_not_transposed(call: Call) -> Iterator[Finding]:
    weights = call.argument("weights")
    if weights and infer(weights).may(is_dense_kernel):
        cause = "this wants weights of [classes, dim], but a Dense kernel is [dim, classes]"
        step = "pass its transpose, as even a square one trains other weights than predict uses"
        yield Note(weights, f"{cause}; {step}")


def is_dense_kernel(value: Value) -> bool:
    """`layer.kernel` or `layer.weights[0]`, unless the layer is known to be something else."""
    match value.node:
        case ast.Attribute(value=layer, attr="kernel"):
            owners = [value.at(layer)]
        case ast.Subscript(value=held, slice=ast.Constant(0)):
            lists = [f for f in infer(value.at(held)) if last_name(f.node) in WEIGHT_LISTS]
            owners = [f.at(f.node.value) for f in lists if isinstance(f.node, ast.Attribute)]
        case _:
            return False
    made = [call for owner in owners for call in map(as_call, infer(owner)) if call]
    return bool(owners) and all(
        c.calls("keras.layers.Dense") or c.method == "get_layer" for c in made
    )
