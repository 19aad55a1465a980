"""An Estimator runs on a TPU, on a cluster or under a strategy, which its support code cannot.

The support code trains on one machine, and raises on anything else. For a real TPU or a cluster,
port the model to a `keras.Model` under `tf.distribute`. Where a flag decides, and is off by
default, nothing is reported.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.support_uses import pieces_of, titles_near
from codemods.edits import drop_argument
from codemods.infer import infer
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.values import Value
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of, parent

rule = Rule("distributed-estimator", __doc__)

ON_ONE_MACHINE = ("MirroredStrategy", "OneDeviceStrategy")
PORT = "or port the model to Keras, under tf.distribute"


@rule.on_module
def beyond_one_machine(module: Module) -> Iterator[Finding]:
    titles = titles_near(module)
    if "TPUEstimator" in titles:
        words = sorted(
            w for w in {*module.identifiers, *module.attribute_names} if "TPUEstimator" in w
        )
        named = filter(
            None, (call_of(n) for w in words for n in [*module.reads(w), *module.attributes(w)])
        )
        yield from filter(None, map(on_a_tpu, map(Call, named)))
    if titles & {"Estimator", "RunConfig", "train_and_evaluate"}:
        keys = map(parent, module.strings.get("TF_CONFIG", []))
        stores = (k for k in keys if isinstance(k, ast.Subscript) and type(k.ctx) is ast.Store)
        if store := next(stores, None):
            cause = "TF_CONFIG sets up a cluster, and the Estimator now runs on one machine"
            yield Finding(store, f"{cause}; remove this, {PORT}")


def on_a_tpu(call: Call) -> Finding | None:
    if "TPUEstimator" not in (piece.title for piece in pieces_of(call.at(call.node.func))):
        return None
    use_tpu = call.argument("use_tpu", position=4)
    if not (any(constants(use_tpu)) if use_tpu else not call.unpacks):
        return None
    cause = "TPUEstimator now runs only off a TPU"
    return Finding(use_tpu or call, f"{cause}; pass use_tpu=False, {PORT}")


@rule.on_keyword("train_distribute", "eval_distribute")
def strategy(keyword: ast.keyword) -> Iterator[Finding]:
    call, value = parent(keyword), Value(keyword.value)
    if not any("RunConfig" in title for title in titles_near(module_of(keyword))):
        return
    if constant(value) is None:
        return
    is_local = infer(value).must(lambda origin: constant(origin) is None or is_local_one(origin))
    fix = None
    if is_local and isinstance(call, ast.Call):
        assumes = "one device will do, where several would each have taken a batch"
        fix = Fix(drop_argument(Argument(Call(call), keyword)), assumes=assumes)
    yield Finding(keyword, f"the Estimator now takes no strategy; remove it, {PORT}", fix)


def is_local_one(origin: Value) -> bool:
    call = as_call(origin)
    return call is not None and (call.name or "").rpartition(".")[2] in ON_ONE_MACHINE
