"""Changes that seldom matter. Each is a note, given once in a project.

- `BatchNormalization` corrected its moving variance for the sample size: on images, and in
  Keras 2.3 always. The factor is n/(n-1) for n values in a channel, so 1.0006 for 32 images of 7 by
  7. `batch-statistics` restores it where n is small.
- Standalone Keras clipped probabilities in cross-entropy, which capped each sample's loss near 16.
- Where a mask leaves nothing of a row, `Softmax`, `Attention` and `AdditiveAttention` weighed its
  entries equally, and now give zeros.
- Standalone Keras up to 2.2 read the step count of `Adam` and `Adamax` in a race with its update.
  A first step was often taken as the second, so Adam's was a quarter shorter, and runs differed.
- In TensorFlow 1, `tf.keras` logged the plain mean of a stream's batch losses. A short last batch
  now counts by its size.
- A first value of NaN now stays a callback's best, so no later epoch counts as an improvement.
"""

import ast
import re
from collections.abc import Callable, Iterator

from codemods.api.aliases import canonical
from codemods.domain.keras.batches import is_on_arrays
from codemods.domain.keras.logs import WATCHERS
from codemods.domain.keras.masks import applications, receives_mask
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.saving import CHECKPOINT
from codemods.domain.keras.standalone import is_standalone, is_standalone_before
from codemods.infer.calls import Call
from codemods.infer.constants import constants
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.project.references import references
from codemods.rule import Note, Rule
from codemods.syntax.tree import call_of

rule = Rule("small-drift", __doc__)

Finder = Callable[[Module], Iterator[ast.AST]]


def moving_variance(module: Module) -> Iterator[ast.AST]:
    if is_standalone_before(module.tree, "2.3"):  # That is for `moving-statistics`.
        return
    if is_standalone(module.tree) or any("2D" in found.name for found in references(module)):
        yield from (call.node.func for call in made(module, "layers.BatchNormalization"))


def clipped_entropy(module: Module) -> Iterator[ast.AST]:
    if is_standalone(module.tree):
        yield from compiled_with(module, "loss", 1, r".*crossentropy.*")


def empty_row(module: Module) -> Iterator[ast.AST]:
    for call in made(module, "layers.Softmax", "layers.Attention", "layers.AdditiveAttention"):
        is_given = any(one.argument("mask", position=1) for one in applications(call))
        if is_given or receives_mask(call):
            yield call.node.func


def raced_steps(module: Module) -> Iterator[ast.AST]:
    if is_standalone_before(module.tree, "2.3"):
        yield from (call.node.func for call in made(module, "optimizers.Adam", "optimizers.Adamax"))
        yield from compiled_with(module, "optimizer", 0, r"(?i)adam(ax)?")


def unweighted_batches(module: Module) -> Iterator[ast.AST]:
    runs = [*module.attributes("fit"), *module.attributes("evaluate")]
    for call in filter(None, (on_model(Call(node)) for node in map(call_of, runs) if node)):
        is_stream = call.argument("x") and not is_on_arrays(call)
        if is_stream and era_of(module).is_tf1 and not is_standalone(module.tree):
            yield call.node.func


def first_best(module: Module) -> Iterator[ast.AST]:
    watchers = made(module, *(f"callbacks.{name}" for name in WATCHERS))
    for call in watchers:
        if call.argument("save_best_only") or not call.calls(CHECKPOINT):
            yield call.node.func


def compiled_with(module: Module, name: str, position: int, pattern: str) -> Iterator[ast.AST]:
    for call in filter(None, map(call_of, module.attributes("compile"))):
        given = Call(call).argument(name, position=position)
        if given and any(re.fullmatch(pattern, str(text)) for text in constants(given)):
            yield given.node


def made(module: Module, *names: str) -> list[Call]:
    wanted = {canonical(f"keras.{name}") for name in names}
    calls = (call_of(r.node) for r in references(module) if canonical(r.name) in wanted)
    return [Call(call) for call in calls if call]


DRIFTS: list[tuple[tuple[str, ...], Finder, str]] = [
    (
        ("BatchNormalization",),
        moving_variance,
        "the moving variance is no longer corrected for the sample size; "
        "run `tfmod verify` if a batch has only a few values to a channel",
    ),
    (
        ("compile",),
        clipped_entropy,
        "cross-entropy is no longer capped near 16; "
        "run `tfmod verify` if predictions can be sure and wrong",
    ),
    (
        ("Softmax", "Attention", "AdditiveAttention"),
        empty_row,
        "a row that is wholly masked now gets weights of zero, not equal ones; "
        "run `tfmod verify` if an input can be all padding",
    ),
    (
        ("Adam", "Adamax", "compile"),
        raced_steps,
        "Keras 2.2 counted this optimizer's steps in a race, often one ahead; "
        "warm the rate up if the first steps, which are now longer, upset training",
    ),
    (
        ("fit", "evaluate"),
        unweighted_batches,
        "the logged loss now weighs each batch by its size; "
        "this shows only where the last batch is short",
    ),
    (
        WATCHERS,
        first_best,
        "a first value of NaN is now never improved on; "
        "this shows only where training recovers from one",
    ),
]


@rule.on_module
def drifts(module: Module) -> Iterator[Note]:
    for words, find, message in DRIFTS:
        if at := first_in(module, find):
            others = (m for word in words for m in module.project.mentioning(word))
            if not any(m.path < module.path and first_in(m, find) for m in others):
                yield Note(at, message, training_only=find is not empty_row)


@query
def first_in(module: Module, find: Finder) -> ast.AST | None:
    return next(find(module), None) if era_of(module).is_legacy else None
