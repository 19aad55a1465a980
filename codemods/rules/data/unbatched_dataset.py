"""A dataset of single examples reaches `fit`, `evaluate` or `predict`.

Keras takes each element of a dataset as one batch, and ignores `batch_size=` beside it. The fix
adds `.batch(...)` to the argument of the call, so maps, `take`, `skip` and other readers of the
dataset still see single examples. Where a function is given both batched and unbatched datasets,
the caller is fixed. No shuffle is added.

The size is the stated `batch_size`, or else 32, as for arrays. It makes no difference to
`evaluate`, `predict` or validation; for `fit` a size that the program does not state is an
assumption. So is batching where no shape shows that the elements are single examples.

`steps` and `steps_per_epoch` would then count batches. Beside a stated size the fix assumes that
they were meant to, and without one the call is only reported. A model with one feature runs on rows
as batches of one, and gets a note.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from codemods.domain.data.datasets import Grouping, groupings, may_stack_in_map, steps_of
from codemods.domain.data.model_inputs import fixed_batch_size, input_shapes
from codemods.domain.data.shape_rules import Shape, are_compatible, numbers
from codemods.domain.data.shapes import element_shape
from codemods.domain.keras.model_calls import calls_on, is_untraced
from codemods.edits import Text, code, replace
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.callers import callers
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant, constants
from codemods.infer.models.instances import MODEL, is_instance, is_unknown
from codemods.infer.options import possible_options
from codemods.infer.placement import portable
from codemods.infer.values import Value
from codemods.project.mentions import is_in_code
from codemods.rule import Finding, Fix, Note, Rule, Undecided
from codemods.syntax.reaching import definitions, reads_of
from codemods.syntax.tree import enclosing, function_of, last_name, module_of

rule = Rule("unbatched-dataset", __doc__)

METHODS = ("fit", "evaluate", "predict")
CLASS_LOSSES = (
    *("categorical_crossentropy", "CategoricalCrossentropy"),
    *("sparse_categorical_crossentropy", "SparseCategoricalCrossentropy"),
)
DEFAULT_SIZE = "32"
CAUSE = "this dataset yields single examples, and Keras takes each element as a batch"


class Verdict(Enum):
    ROWS = "the shapes show single examples"
    LIKELY_ROWS = "nothing batches it, but no shape confirms that"
    ONE_FEATURE = "rows that Keras reads as batches of one"
    SCALAR_INPUT = "rows of length one, for an input with no axes"


@dataclass
class Feed:
    """One dataset that a call hands to Keras."""

    call: Call
    data: Value
    size: Value | None
    steps: Value | None
    trains: bool = False


@rule.on_method(*(f".{method}" for method in METHODS))
def unbatched(call: Call) -> Iterator[Finding]:
    for feed in feeds(call) if is_given_to_keras(call) else ():
        found = groupings(feed.data)
        if found.isdisjoint({Grouping.ROWS, Grouping.EITHER}):
            continue
        if verdict := judge(feed.data, call):
            yield from finding(feed, feed.data, verdict)
        elif at_callers := list(in_callers(feed)):
            yield from at_callers
        elif has_unbatched_source(feed):
            yield Finding(feed.data, f"at times, {CAUSE}; add .batch(...) where that one is made")
        elif Grouping.BATCHES in found and Grouping.ROWS in found:
            yield Undecided(feed.data, "it is batched only on some paths")


def has_unbatched_source(feed: Feed) -> bool:
    """One that another is made from does not count: `self.data = self.data.batch(8)` ends it."""
    options = infer(feed.data)
    earlier = {
        s.node for option in options for _, s in steps_of(option) if s.node is not option.node
    }
    return options.may(lambda o: o.node not in earlier and judge(o, feed.call) is Verdict.ROWS)


def feeds(call: Call) -> Iterator[Feed]:
    def stated(*names: str, position: int | None = None) -> Value | None:
        argument = call.argument(*names, position=position)
        return None if constant(argument) is None else argument

    size = stated("batch_size", position=1 if call.method == "predict" else 2)
    if data := call.argument("x", position=0):
        yield Feed(call, data, size, stated("steps", "steps_per_epoch"), call.method == "fit")
    if data := call.argument("validation_data"):
        yield Feed(call, data, stated("validation_batch_size") or size, stated("validation_steps"))


def is_given_to_keras(call: Call) -> bool:
    if call.receiver is None or functions(call.at(call.node.func)):
        return False
    if is_instance(call.receiver, MODEL) or is_unknown(call.receiver):
        return True
    # Some other libraries batch a dataset themselves, but what is compiled is a Keras model.
    return is_untraced(call.receiver) and bool(calls_on(call.receiver, "compile"))


def in_callers(feed: Feed) -> Iterator[Finding]:
    """Where only some callers of a function pass single examples, those callers are at fault."""
    function, name = function_of(feed.data.node), feed.data.node
    if function is None:
        return
    for frame in callers(function):
        verdict = judge(Value(name, frame), Call(feed.call.node, frame))
        if verdict is None:
            continue
        bindings = definitions(name) if isinstance(name, ast.Name) else []
        match bindings:
            case [ast.arg() as parameter] if len(frame.calls) == 1 and not frame.decorated_call:
                site = as_call(frame.site)
                given = site.argument(parameter.arg) if site else None
                takers = (enclosing(read, ast.Call) for read in reads_of(parameter))
                if given and all(taker and last_name(taker.func) in METHODS for taker in takers):
                    yield from finding(feed, given, verdict)
                    continue
        if verdict in (Verdict.ROWS, Verdict.LIKELY_ROWS):
            step = f"batch it before it reaches {feed.call.method}"
            yield Finding(frame.site, f"in this call, {CAUSE.removeprefix('this ')}; {step}")


def judge(data: Value, call: Call) -> Verdict | None:
    """What shows that the dataset is unbatched, however it was made."""
    found = groupings(data)
    if not found or not found <= {Grouping.ROWS, Grouping.EITHER} or call.receiver is None:
        return None
    for path, expected in input_shapes(call.receiver).items():
        shapes = (element_shape(data, place + path) for place in [(0,), ()])
        if (shape := next((s for s in shapes if s is not None), None)) is not None:
            return compared(shape, expected)
    features = element_shape(data, (0,))
    features = element_shape(data) if features is None else features
    labels = element_shape(data, (1,))
    if () in (features, labels):
        return Verdict.ROWS
    if features and labels and features[0].number and labels[0].number:
        if features[0] != labels[0]:
            return Verdict.ROWS
        return Verdict.LIKELY_ROWS if len(features) == 1 else None
    if Grouping.EITHER in found or (features is None and may_stack_in_map(data)):
        return None
    if features and len(features) == 1:
        return Verdict.ROWS
    return None if features and features[0].number == 1 else Verdict.LIKELY_ROWS


def compared(shape: Shape, expected: Shape) -> Verdict | None:
    if numbers(expected) == () and numbers(shape) == (1,):
        return Verdict.SCALAR_INPUT
    if numbers(expected) == (1,) and len(shape) == 1:
        return Verdict.ONE_FEATURE if shape[0].number == 1 else None
    if len(shape) > 1 and shape[0].number is None and are_compatible(shape[1:], expected[:-1]):
        if numbers(expected)[-1:] == (1,) and shape[-1].number != 1:
            return None  # Keras adds a last axis of one, so these may be batches.
    lacks_last_axis = numbers(expected)[-1:] == (1,) and are_compatible(shape, expected[:-1])
    return Verdict.ROWS if are_compatible(shape, expected) or lacks_last_axis else None


def finding(feed: Feed, data: Value, verdict: Verdict) -> Iterator[Finding]:
    call = feed.call
    if verdict is Verdict.ONE_FEATURE:
        step = "add .batch(...) if that was not meant, which is faster and changes training"
        yield Note(data, f"each row of this dataset is a batch of one; {step}")
    elif verdict is Verdict.SCALAR_INPUT and not has_class_labels(call):
        if call.method != "predict":
            cause = "rows of length one reach an input with no axes, and give another loss today"
            yield Finding(data, f"{cause}; add .batch(1) to train as before", silent=True)
    elif (feed.steps and not feed.size) or may_hide_sizes(call):
        yield Finding(data, f"{CAUSE}; add .batch(...), and count any steps in batches")
    elif varies_in_length(data):
        yield Finding(data, f"{CAUSE}; their lengths may vary, so add .padded_batch(...)")
    else:
        yield Finding(data, f"{CAUSE}; add .batch(...)", batched(feed, data, verdict))


def may_hide_sizes(call: Call) -> bool:
    keys = {str(o.arg) for k in call.keywords if not k.arg for o in possible_options(k)}
    return call.unpacks and (not keys or any("steps" in key or "size" in key for key in keys))


def has_class_labels(call: Call) -> bool:
    """Whether the loss is one that raised on every version for labels without a batch axis."""
    is_named = any(is_in_code(loss, module_of(call.node)) for loss in CLASS_LOSSES)
    return is_named and call.method != "predict"


def varies_in_length(data: Value) -> bool:
    shapes = [element_shape(data, path) or () for path in [(), (0,)]]
    is_open = any(size.number is None and size.written is None for s in shapes for size in s)
    return is_open and Grouping.EITHER in groupings(data)


def batched(feed: Feed, data: Value, verdict: Verdict) -> Fix | None:
    required = fixed_batch_size(feed.call.receiver) if feed.call.receiver else None
    stated = required or feed.size
    size: Text | None = portable(stated, data.node) if stated else DEFAULT_SIZE
    if size is None:
        return None
    is_optional = None in constants(stated)
    if is_optional:
        size = code(f"{{size}} or {DEFAULT_SIZE}", size=size)
    assumptions = []
    if verdict is Verdict.LIKELY_ROWS:
        assumptions.append("each element is one example")
    if feed.steps:
        assumptions.append("the steps count batches of the stated size, not examples")
    if feed.trains and (is_optional or not stated):
        assumptions.append("batches of 32 were meant, as Keras makes of arrays")
    edit = replace(data, code("{data}.batch({size})", data=data, size=size))
    return Fix(edit, assumes=", and ".join(assumptions) or None)
