"""`clone_model` now compiles the copy, from a config that names only known objects.

So it raises where the model has a loss, a metric or an optimizer of the project's own, as the
target network of a DQN often has. Keras 2 left the copy uncompiled, and so does the fix.

It copies each layer from a config too, so it raises on a `Lambda` and on an activation of
TensorFlow's or the project's. The fix copies such a layer with its function. A copy that is made by
`from_config` or `model_from_json` is only reported.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import is_keras, is_tensorflow
from codemods.domain.keras.custom_objects import given_objects
from codemods.domain.keras.model_calls import calls_on
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.saving import LOAD_MODEL
from codemods.domain.keras.wiring import parts_of
from codemods.edits import add_argument, code, replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.models.instances import LAYER, METRIC, is_instance
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.names import qualified
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, last_name, module_of

rule = Rule("compiled-clone", __doc__)

UNNAMED = "this holds a function that Keras no longer brings back from a config"
TAKE_FUNCTIONS = ("Lambda", "Activation", "MeanMetricWrapper")
FUNCTIONS = ("activation", "function", "fn")


@rule.on_call("keras.models.clone_model")
def clone(call: Call) -> Iterator[Finding]:
    model = call.argument("model", position=0)
    if model is None or era_of(call.node).is_current:
        return
    is_loaded = any(map(brings_own_code, calls_making(model, LOAD_MODEL)))
    if is_loaded or any(map(names_own_code, calls_on(model, "compile"))):
        if any(with_functions(call)) and not call.unpacks:
            return  # That fix goes first, since it cannot find the call afterwards.
        cause = "clone_model now compiles the copy, and cannot find what is not Keras's own"
        fix = Fix(replace(call.node.func, "$support.clone_uncompiled"))
        yield Finding(call, f"{cause}; use clone_uncompiled from tf_legacy.py", fix)


@rule.on_call("keras.models.clone_model")
def with_functions(call: Call) -> Iterator[Finding]:
    model = call.argument("model", position=0)
    if model is None or call.argument("clone_function") or not era_of(call.node).is_legacy:
        return
    if holds_function(model) and not is_in_scope(call):
        fix = Fix(add_argument(call, "clone_function", code("$support.clone_layer")))
        yield Finding(model, f"{UNNAMED}; pass a clone_function", None if call.unpacks else fix)


@rule.on_attribute("from_config")
def from_config(member: ast.Attribute) -> Iterator[Finding]:
    if call := call_of(member):
        yield from rebuilt(Call(call))


@rule.on_call("keras.models.model_from_json")
def rebuilt(call: Call) -> Iterator[Finding]:
    if not call.placed or len(call.written) > 1 or not era_of(call.node).is_legacy:
        return
    for made in filter(None, map(as_call, infer(call.placed[0]))):
        if made.method in ("get_config", "to_json") and made.receiver and not is_in_scope(call):
            if holds_function(made.receiver):
                step = "make it anew with the code that built it"
                yield Finding(call.placed[0], f"{UNNAMED}; {step}")


def is_in_scope(call: Call) -> bool:
    """A scope of custom objects names functions, but no `lambda`."""
    home = module_of(call.node)
    words = ("custom_object_scope", "CustomObjectScope", "get_custom_objects")
    is_named = any(is_in_code(word, home) for word in words) and not is_in_code("Lambda", home)
    return is_named or is_in_code("enable_unsafe_deserialization", home)


def holds_function(whole: Value) -> bool:
    for part in filter(None, map(as_call, parts_of(whole))):
        if is_instance(part, LAYER, METRIC) and (part.name or support_name(part.node.func)):
            first = part.placed[:1] if last_name(part.node.func) in TAKE_FUNCTIONS else []
            named = (given for name, given in part.arguments.items() if name.endswith(FUNCTIONS))
            if any(infer(given).may(has_no_name) for given in [*first, *named]):
                return True
    return False


def has_no_name(function: Value) -> bool:
    if isinstance(function.node, ast.FunctionDef):
        return not function.node.decorator_list
    name = qualified(function.node) or ""
    return isinstance(function.node, ast.Lambda) or (is_tensorflow(name) and not is_keras(name))


def brings_own_code(load: Call) -> bool:
    return given_objects(load) != [] and constant(load.argument("compile", position=2)) is not False


def names_own_code(compilation: Call) -> bool:
    optimizer = compilation.argument("optimizer", position=0)
    if optimizer and infer(optimizer).may(lambda origin: project_class(origin) is not None):
        return True
    given = filter(None, map(compilation.argument, ("loss", "metrics", "weighted_metrics")))
    return not all(infer(leaf).must(is_known) for argument in given for leaf in leaves(argument))


def is_known(origin: Value) -> bool:
    made = as_call(origin)
    name = qualified(made.node.func if made else origin.node)
    return constant(origin) is not UNKNOWN or is_keras(name or "")
