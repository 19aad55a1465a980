"""Changes that seldom matter. Each is a note, given once in a project.

- `BatchNormalization` corrected its moving variance for the sample size: on images, and in
  Keras 2.3 always. The factor is n/(n-1) for n values in a channel, so 1.0006 for 32 images of 7 by
  7. `batch-statistics` restores it where n is small.
- Standalone Keras clipped probabilities in cross-entropy, which capped each sample's loss near 16.
  So did `tf.keras` up to 2.4, after a `Softmax` layer.
- Where a mask leaves nothing of a row, `Softmax`, `Attention` and `AdditiveAttention` weighed its
  entries equally, and now give zeros.
- Standalone Keras up to 2.2 read the step count of `Adam` and `Adamax` in a race with its update.
  A first step was often taken as the second, so Adam's was a quarter shorter, and runs differed.
  In the same way, the gradient of a stateful layer often read the state that the batch left.
- In TensorFlow 1, `tf.keras` logged the plain mean of a stream's batch losses. A short last batch
  now counts by its size.
- `fit` shuffled arrays anew for each epoch. On TensorFlow it now keeps one order for them all.
- A first value of NaN now stays a callback's best, so no later epoch counts as an improvement.
  Until there is a value, `best` is None, where it was infinite.
- In TensorFlow 1, an epoch in which a callback stopped the training was not validated.
- Where nothing is validated, `CSVLogger` now adds an empty `val_` column for each metric.
- On probabilities, binary cross-entropy stopped at 15.4 for an entry, and now stops near 16.
- Two `Dropout` layers with one seed shared a stream of numbers when called eagerly.
- In `MultiHeadAttention`, a query that is wholly masked has another gradient.
- `RandomContrast` drew one factor for a batch, and now draws one for each image.
- A metric was the mean over all steps, and is now the mean of each sample's mean.
- `tf.keras` traced `Lambda` and `EinsumDense`. Now their `output_shape` is believed.
- `SpectralNormalization` lists its weights in another order.
- Cosine similarity, and `Dot` with `normalize`, bounded the norm by 1e-6, and now bound it by 1e-7.
- In TensorFlow 1, `selu` and `categorical_hinge` took the other side's slope at their corners.
- `tf.keras` ran a model inside `TimeDistributed` twice, so its moving statistics took two steps.
- A metric's update with weights counted each entry of a sample, and now counts the sample.
- `MultiHeadAttention` now declares its scores square, even where the keys have another length.
- A `Sequence` is asked for more batches before the first step.
- `CSVLogger` has the rate in another column.
- In TensorFlow 1, `losses` held the activity penalties of every call.
- `class_weight` rounded a soft label down to its class, and now rounds it to the nearest.
- An epoch's logs were those of its last batch, and now follow an `evaluate` in that batch's hook.
- Under mixed precision, only the first argument of `call` was cast.
- A quotient of symbolic integers was float64.
- From TensorFlow 2.11, a scheduled `learning_rate` read as the last step's, and a function that
  gives the rate was called only once. Now they give the next step's.
"""

import ast
import re
from collections.abc import Callable, Iterator

from codemods.api.aliases import canonical, is_keras
from codemods.domain.data.dtypes import dtype_names, shown_dtypes
from codemods.domain.data.ranks import rank
from codemods.domain.keras.batches import has_several_epochs, is_on_arrays
from codemods.domain.keras.logs import WATCHERS
from codemods.domain.keras.masks import applications, receives_mask
from codemods.domain.keras.model_calls import on_model
from codemods.domain.keras.optimizers import BUILT_IN
from codemods.domain.keras.saving import CHECKPOINT
from codemods.domain.keras.standalone import is_standalone, is_standalone_before
from codemods.domain.keras.wiring import has_live_backbone, layers_in
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import LAYER, MODEL, SCHEDULE, is_instance
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.models.symbolic import is_symbolic
from codemods.infer.uses import uses
from codemods.project.classes import class_of_method, derives_from
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import memoized, summary
from codemods.project.references import references
from codemods.rule import Note, Rule
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import call_of, dotted, enclosing, function_of, last_name, parent, walk

rule = Rule("small-drift", __doc__)

STAND_INS = ("LegacyEarlyStopping", "BaselineEarlyStopping")
CORNERED = ("selu", "categorical_hinge", "CategoricalHinge")
WRAPPERS = ("TimeDistributed", "MaskedTimeDistributed")
SEQUENCE = "keras.utils.Sequence"
Finder = Callable[[Module], Iterator[ast.AST]]


def moving_variance(module: Module) -> Iterator[ast.AST]:
    if is_standalone_before(module.tree, "2.3"):  # That is for `moving-statistics`.
        return
    if is_standalone(module.tree) or any("2D" in found.name for found in references(module)):
        yield from (call.node.func for call in made(module, "layers.BatchNormalization"))


def clipped_entropy(module: Module) -> Iterator[ast.AST]:
    if is_standalone(module.tree):
        yield from compiled_with(module, "loss", 1, r".*crossentropy.*")
    elif (layers := made(module, "layers.Softmax")) and era_of(module).before("2.5"):
        if any("rossentropy" in found.name for found in references(module)):
            yield layers[0].node.func


def empty_row(module: Module) -> Iterator[ast.AST]:
    for call in made(module, "layers.Softmax", "layers.Attention", "layers.AdditiveAttention"):
        is_given = any(one.argument("mask", position=1) for one in applications(call))
        if is_given or receives_mask(call):
            yield call.node.func


def raced_steps(module: Module) -> Iterator[ast.AST]:
    if is_standalone_before(module.tree, "2.3"):
        yield from (call.node.func for call in made(module, "optimizers.Adam", "optimizers.Adamax"))
        yield from compiled_with(module, "optimizer", 0, r"(?i)adam(ax)?")


def raced_states(module: Module) -> Iterator[ast.AST]:
    for word in module.nodes(ast.keyword):
        if word.arg == "stateful" and constant(word.value) is not False:
            if is_standalone_before(module.tree, "2.3") and module.attributes("compile"):
                yield word


def unweighted_batches(module: Module) -> Iterator[ast.AST]:
    for call in model_calls(module, "fit", "evaluate"):
        is_stream = call.argument("x") and not is_on_arrays(call)
        if is_stream and era_of(module).is_tf1 and not is_standalone(module.tree):
            yield call.node.func


def one_order(module: Module) -> Iterator[ast.AST]:
    for call in model_calls(module, "fit"):
        is_off = (shuffle := call.argument("shuffle")) and constant(shuffle) in (False, None)
        if not is_off and has_several_epochs(call) and is_on_arrays(call):
            yield call.node.func


def first_best(module: Module) -> Iterator[ast.AST]:
    watchers = made(module, *(f"callbacks.{name}" for name in WATCHERS))
    if is_in_code("tf_legacy", module):
        own = (c for c in module.nodes(ast.Call) if last_name(c.func) in STAND_INS)
        yield from (call.func for call in own)
    for call in watchers:
        if not call.calls(CHECKPOINT) or call.argument("save_best_only"):
            yield call.node.func


def capped_binary(module: Module) -> Iterator[ast.AST]:
    """After a sigmoid, both use its logits."""
    if not is_in_code("from_logits", module) and not is_standalone(module.tree):
        named = (r.node for r in references(module) if re.search("(?i)binary.*entropy", r.name))
        yield from (node for node in named if call_of(node) and not enclosing(node, ast.keyword))
        if not is_in_code("sigmoid", module):
            yield from compiled_with(module, "loss", 1, r"binary.*crossentropy|bce")


def any_of(*names: str) -> Finder:
    return lambda module: (call.node.func for call in made(module, *names))


def seeded_dropouts(module: Module) -> Iterator[ast.AST]:
    seeds = filter(None, (call.arguments.get("seed") for call in made(module, "layers.Dropout")))
    yield from [seed.node for seed in seeds if constants(seed) != [None]][1:]


def masked_queries(module: Module) -> Iterator[ast.AST]:
    for call in made(module, "layers.MultiHeadAttention"):
        is_given = any(one.argument("attention_mask") for one in applications(call))
        if is_given or receives_mask(call):
            yield call.node.func


def varying_steps(module: Module) -> Iterator[ast.AST]:
    if is_in_code("metrics", module):
        yield from module.attributes("padded_batch")
        yield from module.attributes("bucket_by_sequence_length")


def believed_shape(module: Module) -> Iterator[ast.AST]:
    if not is_standalone(module.tree):
        for call in made(module, "layers.Lambda", "layers.EinsumDense"):
            given = call.arguments.get("output_shape")
            if given and any(isinstance(shape, tuple) for shape in constants(given)):
                yield given.node


def rate_in_time(module: Module) -> Iterator[ast.AST]:
    optimizers = made(module, *(name.removeprefix("keras.") for name in BUILT_IN))
    for rate in filter(None, (call.arguments.get("learning_rate") for call in optimizers)):
        is_read = module.attributes("learning_rate") and is_instance(rate, SCHEDULE)
        if is_read or (may_be(rate, Kind.FUNCTION) and era_of(module).since("2.11")):
            yield rate.node


def last_validation(module: Module) -> Iterator[ast.AST]:
    for flag in module.attributes("stop_training"):
        hook = getattr(function_of(flag), "name", "")
        is_early = hook.startswith("on_") and hook.endswith(("_begin", "batch_end"))
        if is_early and isinstance(flag.ctx, ast.Store) and era_of(module).is_tf1:
            yield flag


def empty_columns(module: Module) -> Iterator[ast.AST]:
    if not any(is_in_code(f"validation_{kind}", module) for kind in ("data", "split")):
        yield from (call.node.func for call in made(module, "callbacks.CSVLogger"))


def normalized_dot(module: Module) -> Iterator[ast.AST]:
    for call in made(module, "layers.Dot", "layers.dot"):
        if any(constants(call.argument("normalize"))):
            yield call.node.func


def corners(module: Module) -> Iterator[ast.AST]:
    named: list[ast.AST] = [text for word in CORNERED for text in module.literals(word)]
    named += [r.node for r in references(module) if r.name.endswith(CORNERED)]
    yield from named if named and era_of(module).is_tf1 else []


def run_twice(module: Module) -> Iterator[ast.AST]:
    """The class may be the support code's by now."""
    names = (node for name in WRAPPERS for node in [*module.reads(name), *module.attributes(name)])
    for call in map(Call, filter(None, map(call_of, names))):
        wrapped = call.argument("layer", position=0)
        if wrapped and is_instance(wrapped, MODEL) and not is_standalone(call.node):
            if layers_in(wrapped, "keras.layers.BatchNormalization") or has_live_backbone(wrapped):
                yield call.node.func


def weighted_at_times(module: Module) -> Iterator[ast.AST]:
    calls = map(Call, filter(None, map(call_of, module.attributes("update_state"))))
    seen: dict[object, bool] = {}
    for call in calls:
        name, is_weighted = dotted(call.node.func), bool(call.node.keywords or call.node.args[2:])
        owner = name, enclosing(call.node, ast.ClassDef)
        if name and seen.setdefault(owner, is_weighted) != is_weighted:
            yield call.node.func


def square_scores(module: Module) -> Iterator[ast.AST]:
    for call in made(module, "layers.MultiHeadAttention"):
        for one in applications(call):
            is_crossed = len({dotted(given.node) for given in one.placed[:2]}) > 1
            if is_crossed and one.argument("return_attention_scores") and is_symbolic(one):
                yield call.node.func


def own_cursor(module: Module) -> Iterator[ast.AST]:
    for method in module.nodes(ast.FunctionDef):
        cls = class_of_method(method) if method.name == "__getitem__" else None
        if cls and not any(map(reads_of, method.args.args[1:])) and derives_from(cls, SEQUENCE):
            stores = (a for a in walk(method, ast.Attribute) if isinstance(a.ctx, ast.Store))
            yield from stores


def rate_column(module: Module) -> Iterator[ast.AST]:
    if made(module, "callbacks.ReduceLROnPlateau", "callbacks.LearningRateScheduler"):
        yield from (call.node.func for call in made(module, "callbacks.CSVLogger"))


def all_calls(module: Module) -> Iterator[ast.AST]:
    reads = [read for read in module.attributes("losses") if not qualified(read)]
    if reads and is_in_code("activity_regularizer", module) and era_of(module).is_tf1:
        yield from (read for read in reads if is_instance(read.value, LAYER))


def soft_labels(module: Module) -> Iterator[ast.AST]:
    for call in model_calls(module, "fit"):
        weights, labels = call.arguments.get("class_weight"), call.arguments.get("y")
        if weights and labels and "float" in shown_dtypes(labels) and rank(labels) == 1:
            yield from [weights.node] if era_of(module).before("2.13") else []


def evaluated_in_a_batch(module: Module) -> Iterator[ast.AST]:
    for method in module.attributes("evaluate"):
        hook = getattr(function_of(method), "name", "")
        if hook.endswith("batch_end") and era_of(module).before("2.11"):
            yield method


def halved_arguments(module: Module) -> Iterator[ast.AST]:
    for method in module.nodes(ast.FunctionDef) if is_in_code("mixed_float16", module) else ():
        required = method.args.args[2 : len(method.args.args) - len(method.args.defaults)]
        if method.name == "call" and (cls := class_of_method(method)) and derives_from(cls, LAYER):
            yield from (parameter for parameter in required if parameter.arg != "training")


def divided_integers(module: Module) -> Iterator[ast.AST]:
    for call in made(module, "Input"):
        if (dtype := call.arguments.get("dtype")) and "int32" in dtype_names(dtype):
            divisions = (p for p in map(parent, uses(call.node)) if isinstance(p, ast.BinOp))
            yield from (one for one in divisions if isinstance(one.op, ast.Div))


def compiled_with(module: Module, name: str, position: int, pattern: str) -> Iterator[ast.AST]:
    for call in filter(None, map(call_of, module.attributes("compile"))):
        given = Call(call).argument(name, position=position)
        if given and any(re.fullmatch(pattern, str(text)) for text in constants(given)):
            yield given.node


def model_calls(module: Module, *methods: str) -> Iterator[Call]:
    nodes = (call_of(read) for method in methods for read in module.attributes(method))
    return filter(None, (on_model(Call(node)) for node in nodes if node))


def made(module: Module, *names: str) -> list[Call]:
    wanted = {canonical(f"keras.{name}") for name in names}
    return [Call(call) for name, call in keras_calls(module) if name in wanted]


@memoized
def keras_calls(module: Module) -> list[tuple[str, ast.Call]]:
    named = (r for r in references(module) if is_keras(r.name))
    return [(canonical(r.name), call) for r in named if (call := call_of(r.node))]


DRIFTS: list[tuple[tuple[str, ...], Finder, str]] = [
    (
        ("BatchNormalization",),
        moving_variance,
        "the moving variance is no longer corrected for the sample size; "
        "run `tfmod verify` if a batch has only a few values to a channel",
    ),
    (
        ("compile", "Softmax"),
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
        ("stateful",),
        raced_states,
        "in Keras 2.2 this layer's gradient raced with its new state, and was often wrong; "
        "expect other training, most of all on short sequences",
    ),
    (
        ("fit",),
        one_order,
        "fit now shuffles arrays once, and keeps that order in every epoch; "
        "pass a tf.data.Dataset that shuffles if the batches must vary, as for a contrastive loss",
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
        "best now starts as None, so a first value of NaN is never improved on; "
        "this shows only where training recovers from one, or best is read early",
    ),
    (
        ("stop_training",),
        last_validation,
        "an epoch that is stopped is now validated too; "
        "this shows only in the last entry of the history",
    ),
    (
        ("CSVLogger",),
        empty_columns,
        "without validation, the file now has val_ columns of NA; "
        "this shows only where its columns are read by position",
    ),
    (
        ("binary_crossentropy", "BinaryCrossentropy", "compile"),
        capped_binary,
        "binary cross-entropy is now capped near 16, not at 15.4; "
        "this shows only where a probability is 0 or 1 and wrong",
    ),
    (
        ("Dropout",),
        seeded_dropouts,
        "layers with one seed now drop the same units, also when called eagerly; "
        "give each a seed of its own",
    ),
    (
        ("MultiHeadAttention",),
        masked_queries,
        "a query whose keys are all masked now has another gradient; "
        "this shows only where the loss counts that step",
    ),
    (
        ("RandomContrast",),
        any_of("layers.RandomContrast"),
        "the factor is now drawn for each image, not for each batch; "
        "this shows only in statistics over a batch",
    ),
    (
        ("padded_batch", "bucket_by_sequence_length"),
        varying_steps,
        "a metric now weighs all samples alike, not by their padded length; "
        "this shows only where batches differ in length",
    ),
    (
        ("Lambda", "EinsumDense"),
        believed_shape,
        "output_shape is now believed, where the layer was traced; "
        "this shows only if it is wrong, or leaves a size open",
    ),
    (
        ("SpectralNormalization",),
        any_of("layers.SpectralNormalization"),
        "its weights are now listed in another order; this shows only in set_weights",
    ),
    (
        ("CosineSimilarity", "cosine_similarity"),
        any_of("losses.CosineSimilarity", "losses.cosine_similarity", "metrics.CosineSimilarity"),
        "the norm has another lower bound; this shows only for vectors shorter than 1e-6",
    ),
    (
        ("Dot", "dot"),
        normalized_dot,
        "normalize has another lower bound; this shows only for vectors shorter than 1e-6",
    ),
    (
        CORNERED,
        corners,
        "the slope at the corner is now the one from the other side; "
        "this shows only where an input meets it exactly",
    ),
    (
        WRAPPERS,
        run_twice,
        "the moving statistics of this model took two steps for each batch, and now take one; "
        "square their momentum if training is short",
    ),
    (
        ("update_state",),
        weighted_at_times,
        "updates with and without weights now count for other shares of this metric; "
        "this shows only where a sample has several entries",
    ),
    (
        ("return_attention_scores",),
        square_scores,
        "the scores' static shape now has the queries' length for the keys'; "
        "this shows only where a later layer is built on it",
    ),
    (
        ("Sequence",),
        own_cursor,
        "more batches are now read ahead to learn their shapes, and this one ignores its index; "
        "this shows only in which batch comes first",
    ),
    (
        ("CSVLogger",),
        rate_column,
        "the column lr is now learning_rate, and comes before the loss; "
        "this shows only where the file is read",
    ),
    (
        ("losses",),
        all_calls,
        "losses now holds the activity penalties of the last call, not of all; "
        "this shows only where the model is called more than once",
    ),
    (
        ("class_weight",),
        soft_labels,
        "a label is now rounded to the nearest class, not down; this shows only for soft labels",
    ),
    (
        ("evaluate",),
        evaluated_in_a_batch,
        "an evaluation after the last batch now enters the epoch's logs; "
        "this shows only in the history",
    ),
    (
        ("call",),
        halved_arguments,
        "under mixed precision, call's later arguments are now cast to float16 too; "
        "pass autocast=False if this one must stay float32",
    ),
    (
        ("Input",),
        divided_integers,
        "a quotient of symbolic integers is now float32, not float64; "
        "this shows only in a model's own output",
    ),
    (
        ("optimizers",),
        rate_in_time,
        "the rate is now worked out anew whenever it is read; "
        "this shows only in a logged rate, or where a function's answer changes",
    ),
]
BEYOND_TRAINING = {
    *("Softmax", "Lambda", "Dot", "SpectralNormalization", "return_attention_scores"),
    *("CosineSimilarity", "padded_batch", "update_state", "call", "Input", "Sequence"),
}
"""By their first words, the drifts that show in outputs or in metrics."""


@rule.on_module
def drifts(module: Module) -> Iterator[Note]:
    for number, (words, find, message) in enumerate(DRIFTS):
        if (at := first_in(module, find)) and is_first(module, number):
            yield Note(at, message, training_only=words[0] not in BEYOND_TRAINING)


@summary
def is_first(module: Module, number: int) -> bool:
    others = (m for word in DRIFTS[number][0] for m in module.project.mentioning(word))
    return not any(m.path < module.path and shows(m, number) for m in others)


@summary
def shows(module: Module, number: int) -> bool:
    return first_in(module, DRIFTS[number][1]) is not None


def first_in(module: Module, find: Finder) -> ast.AST | None:
    found = next(find(module), None)
    return found if found and era_of(module).is_legacy else None
