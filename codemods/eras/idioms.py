"""What a file's own code shows of its era."""

import ast
import re
from collections.abc import Iterator
from functools import cache, reduce
from pathlib import Path

from codemods.api.aliases import KERAS, canonical, is_tensorflow, plain, symbols
from codemods.api.libraries import row_for
from codemods.api.moves import current_name, rejects_keyword, successor
from codemods.api.snapshot import LEGACY, PRIVATE, TF1_15, TF2_4, TF2_15, TODAY, Snapshot
from codemods.domain.graphs.graph_mode import unswitched_session_code
from codemods.domain.keras.standalone import has_two_shapes
from codemods.eras.pinning import relative
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.models.instances import METRIC, MODEL, is_instance
from codemods.infer.models.symbolic import is_symbolic_tensor
from codemods.infer.values import Value
from codemods.project.classes import derives_from
from codemods.project.era import (
    FIRST,
    KERAS3,
    LAST_KERAS2,
    LAST_TF1,
    LATEST,
    Era,
    Version,
    version,
)
from codemods.project.guards import depends_on_version
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import summary
from codemods.project.references import references
from codemods.project.support_code.copies import is_in_support_cell
from codemods.sources.notebook import Notebook
from codemods.syntax.tree import call_of, function_of, parent

LAST_WITH_METHOD = {
    **dict.fromkeys(("predict_classes", "predict_proba"), (2, 5)),
    **dict.fromkeys(("fit_generator", "evaluate_generator", "predict_generator"), LAST_KERAS2),
    **dict.fromkeys(("_make_predict_function", "_make_train_function"), LAST_KERAS2),
}
KERAS1_KEYWORDS = {
    *("input", "output", "init", "inner_init", "W_regularizer", "border_mode", "subsample"),
    *("nb_filter", "nb_epoch", "samples_per_epoch", "dropout_W", "dim_ordering"),
}
GONE_WITH_KERAS_2_2 = re.compile(r"keras\.backend\.((set_)?image_dim_ordering|control_flow_ops)$")
KERAS2_MODEL_KEYWORDS = {
    "compile": ("sample_weight_mode", "target_tensors", "experimental_run_tf_function"),
    **dict.fromkeys(
        ("fit", "evaluate", "predict"), ("workers", "use_multiprocessing", "max_queue_size")
    ),
}
OTHER_EAGERNESS = (
    *("enable_eager_execution", "enable_v2_behavior", "eager_mode", "py_function", "eager"),
    *("executing_eagerly", "torch", "paddle", "oneflow", "tvm"),
)
LAST_FOR_PYTHON = {"2.7": (2, 1), "3.5": (2, 3), "3.6": (2, 6), "3.7": (2, 11), "3.8": (2, 13)}


@summary
def own_era(module: Module) -> Era:
    """Where idioms disagree, the oldest gives the era, and the others contradict it."""
    era, against = Era(), []
    for node, idiom, (oldest, newest) in sorted(_idioms(module), key=lambda found: found[2][1]):
        is_news = oldest > era.oldest or newest < era.newest
        if is_news and _is_telling(node):
            shown = Era(oldest, newest, evidence=f"{idiom} in {_where(module)}")
            against += [] if era.narrowed(shown) else [shown]
            era = era.narrowed(shown) or era
    return era.guessed_within(reduce(Era.widened, against, era))


def _is_telling(node: ast.AST) -> bool:
    return not depends_on_version(node) and not is_in_support_cell(node)


@summary
def session_era(module: Module) -> Era | None:
    found = unswitched_session_code(module)
    if found is None or not _is_telling(found):
        return None
    return Era(FIRST, LAST_TF1, evidence=f"Session code in {_where(module)}")


@summary
def keras2_era(module: Module) -> Era | None:
    """Ways of using a model that only Keras 2 allowed. Finding them means tracing values."""
    for node, idiom in _keras2_uses(module):
        if _is_telling(node):
            return Era(FIRST, LAST_KERAS2, evidence=f"{idiom} in {_where(module)}")
    return None


def _keras2_uses(module: Module) -> Iterator[tuple[ast.AST, str]]:
    for name in ("add_loss", "add_metric"):
        for call in filter(None, map(call_of, module.attributes(name))):
            if any(map(is_symbolic_tensor, call.args[:1])) and _is_on_model(call):
                yield call, f"{name} of a symbolic tensor"
    for name, keywords in KERAS2_MODEL_KEYWORDS.items():
        for call in filter(None, map(call_of, module.attributes(name))):
            given = (keyword for keyword in call.keywords if keyword.arg in keywords)
            yield from ((keyword, f"{keyword.arg}=") for keyword in given if _is_on_model(call))


def _is_on_model(call: ast.Call) -> bool:
    """Whether the method is Keras's own, called on a model that is not in the middle of a call."""
    method = call.func
    if not isinstance(method, ast.Attribute) or infer(method) != (Value(method),):
        return False
    function = function_of(call)
    return getattr(function, "name", None) != "call" and is_instance(method.value, MODEL)


@summary
def eager_era(module: Module) -> Era | None:
    """On TensorFlow 1 a tensor had no `numpy()`, unless something turned eager execution on."""
    calls = filter(_is_telling, filter(None, map(call_of, module.attributes("numpy"))))
    if not any(calls) or any(module.project.mentioning(word, module) for word in OTHER_EAGERNESS):
        return None
    return Era((2, 0), evidence=f"numpy() in {_where(module)}")


def kernel_era(module: Module) -> Era | None:
    """An old Python bounds a notebook's era. A new one does not: merely opening it records one."""
    python = module.source.python if isinstance(module.source, Notebook) else None
    if python not in LAST_FOR_PYTHON:
        return None
    return Era(FIRST, LAST_FOR_PYTHON[python], evidence=f"Python {python} in {_where(module)}")


def hints(modules: list[Module]) -> dict[Path, Era]:
    """Keras 2.3 was the last to take Keras 1's keywords, and it computed as on TensorFlow 1.

    That says nothing of how calls to TensorFlow itself were meant, so there must be none.
    """
    is_keras_alone = not any(map(_uses_tensorflow, modules))
    found = {m.path: (is_keras_alone and _keras1_era(m)) or _hinted_era(m) for m in modules}
    return {path: era for path, era in found.items() if era}


@summary
def _keras1_era(module: Module) -> Era | None:
    for keyword in module.nodes(ast.keyword):
        if _only_early_keras_took(keyword) and not depends_on_version(keyword):
            return Era(FIRST, LAST_TF1, evidence=f"{keyword.arg}= in {_where(module)}")
    return None


def _only_early_keras_took(keyword: ast.keyword) -> bool:
    node = parent(keyword)
    if keyword.arg not in (*KERAS1_KEYWORDS, "batch_shape") or not isinstance(node, ast.Call):
        return False
    call = Call(node)
    if keyword.arg == "batch_shape":
        return has_two_shapes(call)
    name = call.name or ""
    return name.startswith("keras.") and rejects_keyword(current_name(name), keyword.arg)


@summary
def only_imports_library(module: Module) -> bool:
    """Whether a file just hands TensorFlow on to others, whose use of it then dates the import."""
    found = [reference for reference in references(module) if is_tensorflow(reference.name)]
    return bool(found) and all(isinstance(reference.node, ast.alias) for reference in found)


@summary
def _uses_tensorflow(module: Module) -> bool:
    used = (r for r in references(module) if not isinstance(r.node, ast.alias))
    return any(reference.name.startswith("tensorflow.") for reference in used)


@summary
def _hinted_era(module: Module) -> Era | None:
    """From 2.11 on, optimizers ignored `lr=`. People wrote it all the same, so pins outrank it."""
    for keyword in module.nodes(ast.keyword):
        name = (
            qualified(getattr(parent(keyword), "func", keyword))
            if keyword.arg in ("lr", "decay")
            else None
        )
        if name and ".legacy." not in name and derives_from(name, "keras.optimizers.Optimizer"):
            return Era(FIRST, (2, 10), evidence=f"{keyword.arg}= in {_where(module)}")
    return None


def _where(module: Module) -> str:
    return relative(module.path, module.project.root)


def _idioms(module: Module) -> Iterator[tuple[ast.AST, str, tuple[Version, Version]]]:
    for name, last in LAST_WITH_METHOD.items():
        for node in module.attributes(name):
            if infer(node) == (Value(node),) and is_instance(node.value, MODEL):
                yield node, name, (FIRST, last)
    for node in module.attributes("reset_states"):
        if infer(node) == (Value(node),) and is_instance(node.value, METRIC):
            yield node, "reset_states", (FIRST, LAST_KERAS2)
    for reference in references(module):
        if span := _releases_with(reference.name, reference.missing is not None):
            yield reference.node, reference.name, span
        call = call_of(reference.node) if is_tensorflow(reference.name) else None
        if call and _only_tf1_had_room(reference.name, len(call.args)):
            yield call, f"the arguments of {reference.name}", (FIRST, LAST_TF1)
        for keyword in call.keywords if call else []:
            if keyword.arg and (span := _releases_taking(reference.name, keyword.arg)):
                yield keyword, f"{keyword.arg}=", span


@cache
def _releases_with(name: str, is_missing: bool) -> tuple[Version, Version] | None:
    if not is_tensorflow(name):
        return (FIRST, version(last)) if (last := row_for("last_beside", name)) else None
    if PRIVATE.match(name):
        return (FIRST, LAST_KERAS2) if name.startswith("tensorflow.python.keras") else None
    module = ".".join(plain(name).split(".")[:2])
    if KERAS.match(name) and TODAY.has(module) and not any(symbols(module, LEGACY)):
        return KERAS3, LATEST
    if name.startswith("keras."):
        # Standalone Keras had its own versions, so only the break to Keras 3 shows.
        if is_missing:
            return FIRST, LAST_TF1 if GONE_WITH_KERAS_2_2.match(name) else LAST_KERAS2
        is_new = TODAY.has(name) and not any(symbols(name, LEGACY))
        return (KERAS3, LATEST) if is_new else None
    present = [s.missing_part(name) is None for s in (TF1_15, TF2_4, TF2_15)]
    if is_missing and not any(present) and not KERAS.match(name) and successor(name):
        return FIRST, LAST_TF1
    if KERAS.match(name) and not is_missing and not any(present):
        return KERAS3, LATEST
    return _span([*present, not is_missing])


@cache
def _releases_taking(callee: str, keyword: str) -> tuple[Version, Version] | None:
    found = [next(symbols(callee, [snapshot]), None) for snapshot in (TF1_15, TF2_4, TF2_15)]
    known = [bool(s and s.signature and s.signature.names(keyword)) for s in found]
    if KERAS.match(canonical(callee)):
        return (FIRST, LAST_KERAS2) if any(known) and rejects_keyword(callee, keyword) else None
    return (
        _span([*known, False])
        if rejects_keyword(callee, keyword) and ".compat." not in callee
        else None
    )


@cache
def _only_tf1_had_room(callee: str, count: int) -> bool:
    def has_room(snapshot: Snapshot) -> bool | None:
        symbol = snapshot.get(callee)
        signature = symbol.signature if symbol else None
        if signature is None:
            return None
        return signature.takes_args or count <= len(signature.positional)

    return (
        not KERAS.match(callee)
        and has_room(TODAY) is False
        and has_room(TF2_4) is False
        and bool(has_room(TF1_15))
    )


def _span(present: list[bool]) -> tuple[Version, Version] | None:
    """The releases that may have had something, given which of the four snapshots do."""
    if all(present) or not any(present):
        return None
    firsts, lasts = [FIRST, (2, 0), (2, 5), (2, 16)], [LAST_TF1, (2, 14), LAST_KERAS2, LATEST]
    return firsts[present.index(True)], lasts[3 - present[::-1].index(True)]
