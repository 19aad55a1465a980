"""`Normalization.adapt` now adds up a whole array at once, and loses digits on a large one.

Keras 2 took 32 rows at a time. For 30,000 colour images of 32 by 32 in `float32`, the variance is
now 4% off. The fix passes the same batches as a dataset. Arrays of integers or of `float64` are
summed well, and are left alone. Where nothing shows the dtype, there is a note.
"""

from collections.abc import Iterator
from math import prod

from codemods.domain.data.datasets import steps_of
from codemods.domain.data.dtypes import shown_dtypes
from codemods.domain.data.shapes import shape_of
from codemods.edits import code, comment, drop_argument, replace
from codemods.infer.calls import Call, calls_making
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Note, Rule

rule = Rule("normalization-adapt", __doc__)

NORMALIZATION = "keras.layers.Normalization"
CAUSE = "adapt now sums a float32 array at once, so the variance of a large one is off"
BATCHES = "$tensorflow.data.Dataset.from_tensor_slices({data}).batch({size})"
FEW_VALUES = 100_000
"""Up to this many in a channel, the variance is right to 1e-4."""


@rule.on_method(f"{NORMALIZATION}.adapt")
def summed_at_once(call: Call) -> Iterator[Finding]:
    data, size = call.argument("data"), call.argument("batch_size", position=1)
    if not (data and call.receiver and era_of(call.node).is_legacy):
        return
    if any(step for step, _ in steps_of(data)) or is_small(data) or has_one_channel(call.receiver):
        return
    dtypes = shown_dtypes(data)
    if "float" in dtypes:
        count = size if size and constant(size) is not None else "32"
        edits = [replace(data, code(BATCHES, data=data, size=count))]
        edits += [drop_argument(size)] if size else []
        why = comment(call, "In batches, since one sum over a large array loses digits.")
        can_fix = not (call.unpacks or call.argument("steps", position=2))
        fix = Fix(*edits, why) if can_fix else None
        yield Finding(data, f"{CAUSE}; pass a dataset of its batches", fix, silent=True)
    elif None in dtypes and may_be(data, Kind.ARRAY | Kind.TENSOR | Kind.UNKNOWN):
        yield Note(data, f"{CAUSE}; if this is one of over {FEW_VALUES:,} values, pass batches")


def is_small(data: Value) -> bool:
    shape = shape_of(data)
    sizes = [size.number or FEW_VALUES + 1 for size in shape[:-1]] if shape else [FEW_VALUES + 1]
    return prod(sizes) <= FEW_VALUES


def has_one_channel(layer: Value) -> bool:
    """NumPy then sums by halves, which loses nothing."""
    axes = [made.argument("axis") for made in calls_making(layer, NORMALIZATION)]
    return bool(axes) and all(axis and constant(axis) is None for axis in axes)
