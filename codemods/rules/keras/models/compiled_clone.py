"""`clone_model` now compiles the copy, from a config that names only known objects.

So it raises where the model has a loss, a metric or an optimizer of the project's own, as the
target network of a DQN often has. Keras 2 left the copy uncompiled, and so does the fix.
"""

from collections.abc import Iterator

from codemods.api.aliases import is_keras
from codemods.domain.keras.custom_objects import given_objects
from codemods.domain.keras.model_calls import calls_on
from codemods.domain.keras.outputs import leaves
from codemods.domain.keras.saving import LOAD_MODEL
from codemods.edits import replace
from codemods.infer import infer
from codemods.infer.callees import project_class
from codemods.infer.calls import Call, as_call, calls_making
from codemods.infer.constants import UNKNOWN, constant
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.names import qualified
from codemods.rule import Finding, Fix, Rule

rule = Rule("compiled-clone", __doc__)


@rule.on_call("keras.models.clone_model")
def clone(call: Call) -> Iterator[Finding]:
    model = call.argument("model", position=0)
    if model is None or era_of(call.node).is_current:
        return
    is_loaded = any(map(brings_own_code, calls_making(model, LOAD_MODEL)))
    if is_loaded or any(map(names_own_code, calls_on(model, "compile"))):
        cause = "clone_model now compiles the copy, and cannot find what is not Keras's own"
        fix = Fix(replace(call.node.func, "$support.clone_uncompiled"))
        yield Finding(call, f"{cause}; use clone_uncompiled from tf_legacy.py", fix)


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
