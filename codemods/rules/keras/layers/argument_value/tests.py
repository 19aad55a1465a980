"""What the rows ask about an argument."""

import ast
import re
from collections.abc import Callable
from typing import Any

from codemods.domain.data.dtypes import dtype_names, shown_dtypes
from codemods.domain.data.shapes import shape_of
from codemods.domain.keras.standalone import is_standalone
from codemods.infer import infer
from codemods.infer.callees import functions
from codemods.infer.calls import Argument, Call, as_call, calls_making
from codemods.infer.constants import UNKNOWN, constant, constants, is_whole
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.values import Value, signature_of
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.names import qualified
from codemods.project.references import calls_to
from codemods.syntax.tree import last_name, module_of, walk

CONSTANT = "keras.initializers.Constant"
Test = Callable[[Argument], object]


def among(*values: object) -> Test:
    return lambda given: any(seen in values for seen in constants(given))


def number(test: Callable[[float], bool]) -> Test:
    def is_met(seen: Any) -> bool:
        if isinstance(seen, tuple):
            return any(map(is_met, seen))
        return isinstance(seen, int | float) and test(seen)

    return lambda given: any(map(is_met, constants(given)))


def of_kind(kind: Kind) -> Test:
    return lambda given: may_be(given, kind)


def is_given(given: Argument) -> bool:
    return constant(given) is not None


def is_set(given: Argument) -> bool:
    """Whether a lookup layer's option has another value than it had by default."""
    return any(repr(seen) not in ("False", "1", "-1", "'[UNK]'") for seen in constants(given))


def is_word(token: Argument) -> bool:
    return any(constants(token))


def has_special_tokens(vocabulary: Argument) -> bool:
    if any(constants(vocabulary.call.argument("invert"))):
        return False
    starts = [seen[:2] for seen in constants(vocabulary) if isinstance(seen, tuple)]
    is_copied = any(
        call and call.method == "get_vocabulary" for call in map(as_call, infer(vocabulary))
    )
    return is_copied or ("", "[UNK]") in starts or (0, -1) in starts


def closed_bins_above(bounds: Argument) -> bool:
    """TensorFlow 2.4 and 2.5 binned with the op of the boosted trees."""
    names = map(last_name, walk(bounds.node, ast.Attribute, ast.Name))
    is_listed = "nextafter" not in names and not must_be(bounds, Kind.INT | Kind.NONE)
    return is_listed and not era_of(bounds.node).before("2.4")


def as_default_bins(dtype: Argument) -> str | None:
    """Without a dtype the bins were int64, which `changed-result` restores."""
    is_plain = not dtype.call.argument("output_mode") and not dtype.call.unpacks
    return "None" if is_plain and dtype_names(dtype) == {"int64"} else None


def is_other_precision(dtype: Argument) -> bool:
    """A first layer made its input in that dtype, and so may an `Input` or a setting have."""
    wanted, home = dtype_names(dtype) & {"float16", "float64"}, module_of(dtype.node)
    if not wanted or dtype.call.argument("input_shape", "input_dim", "batch_input_shape"):
        return False
    made = calls_to(home.project, "keras.Input", "keras.layers.InputLayer", near=home)
    declared = filter(None, (Call(node).argument("dtype") for node in made))
    is_declared = any(wanted & dtype_names(one) for one in declared)
    return bool(made) and not is_declared and not is_in_code("set_floatx", home)


def is_plain_array(given: Argument) -> bool:
    """A tensor has neither method."""
    methods = {getattr(as_call(origin), "method", None) for origin in infer(given)}
    is_method = not any(qualified(getattr(o.node, "func", o.node)) for o in infer(given))
    return must_be(given, Kind.ARRAY) or (is_method and methods <= {"reshape", "astype"})


def is_integer(given: Argument) -> bool:
    return shown_dtypes(given) == {"other"} and not may_be_boolean(given)


def may_be_boolean(given: Argument) -> bool:
    names = (str(last_name(node)) for o in infer(given) for node in walk(o.node, ast.Attribute))
    is_test = any(re.search("equal|greater|less|logical|bool|mask", name) for name in names)
    return is_test or any(walk(origin.node, ast.Compare) for origin in infer(given))


def lacks_dtype(initializer: Argument) -> bool:
    signatures = (signature_of(frame.function) for frame in functions(initializer))
    return any(not one.takes_kwargs and not one.names("dtype") for one in signatures)


def _is_listed(item: Value) -> bool:
    return isinstance(item.node, ast.List) or getattr(as_call(item), "method", None) == "tolist"


def holds_lists(weights: Argument) -> bool:
    return (
        isinstance(weights.node, ast.List | ast.ListComp | ast.Name)
        and infer(weights.each()).may(_is_listed)
        and is_standalone(weights.node)
    )


def is_off(rate: Argument) -> bool:
    return bool(number(lambda seen: not 0 <= seen < 1)(rate)) and is_standalone(rate.node)


def was_idle(rate: Argument) -> bool:
    return bool(constant(rate) != 0) and era_of(rate.node).since("2.15")


def is_array(given: Argument) -> bool:
    return bool(calls_making(given, "numpy.array", "numpy.asarray"))


def is_numpy_integer(given: Argument) -> bool:
    """Without a size, NumPy's `randint` gives Python's own."""
    made = filter(None, map(as_call, infer(given)))
    names = ("numpy.int32", "numpy.int64", "numpy.uint32", "numpy.random.choice")
    return any(qualified(call.node.func) in names for call in made)


def has_int_first(given: Argument) -> bool:
    lists = (seen for seen in constants(given) if isinstance(seen, tuple) and seen)
    return any(type(first) is int and float in map(type, rest) for first, *rest in lists)


def goes_backwards(layer: Argument) -> bool:
    made = filter(None, map(as_call, infer(layer)))
    is_reversed = any(any(constants(call.argument("go_backwards"))) for call in made)
    return is_reversed and not layer.call.argument("backward_layer")


def lacks_module(config: Argument) -> bool:
    dicts = (origin.node for origin in infer(config) if isinstance(origin.node, ast.Dict))
    keys = [{constant(key) for key in found.keys if key} for found in dicts]
    is_plain = any("class_name" in some and "module" not in some for some in keys)
    return is_plain and not config.call.argument("custom_objects")


def has_old_rate(config: Argument) -> bool:
    dicts = [origin.node for origin in infer(config) if isinstance(origin.node, ast.Dict)]
    return any(literal.value == "lr" for literal in walk(dicts, ast.Constant))


def is_wider_than_mean(variance: Argument) -> bool:
    mean = variance.call.argument("mean")
    return bool(mean and must_be(mean, Kind.SEQUENCE) and must_be(variance, Kind.NUMBER))


def is_named(*names: str) -> Test:
    """A dtype as a string, or as an attribute of NumPy or TensorFlow."""
    return lambda given: any(
        constant(origin) in names or last_name(origin.node) in names for origin in infer(given)
    )


def is_array_scalar(given: Argument) -> bool:
    """NumPy's float64 is one of Python's floats."""
    return bool(calls_making(given, "numpy.float32", "numpy.array", "tensorflow.constant"))


def is_no_float(given: Argument) -> bool:
    return may_be(given, Kind.INT | Kind.VARIABLE) or is_array_scalar(given)


def is_number_list(given: Value) -> bool:
    return must_be(given, Kind.LIST) and must_be(given.each(), Kind.NUMBER)


def is_sparse_tf_idf(sparse: Argument) -> bool:
    modes = constants(sparse.call.argument("output_mode"))
    return any(constants(sparse)) and any("idf" in str(mode) for mode in modes)


def constant_ranks(initializer: Value) -> list[int]:
    made = calls_making(initializer, CONSTANT)
    values = list(filter(None, (call.argument("value") for call in made)))
    ranks = [len(shape) for shape in map(shape_of, values) if shape]
    return ranks or [1 for value in values if is_number_list(value)]


def is_flat_constant(initializer: Argument) -> bool:
    return 1 in constant_ranks(initializer)


def is_too_deep(initializer: Argument) -> bool:
    ranks = constant_ranks(initializer)
    shape = constant(initializer.call.argument("shape")) if ranks else None
    return isinstance(shape, tuple) and max(ranks) > len(shape)


def is_weighted_layer(activation: Argument) -> bool:
    return bool(calls_making(activation, "keras.layers.PReLU"))


def is_list_of_one(given: Argument) -> bool:
    return isinstance(given.node, ast.List) and len(given.node.elts) == 1


def is_unsorted(names: Argument) -> bool:
    lists = (seen for seen in constants(names) if isinstance(seen, tuple) and is_whole(seen))
    return any(list(seen) != sorted(seen, key=str) for seen in lists)


def has_names_read(labels: Argument) -> bool:
    return bool(module_of(labels.node).attributes("class_names")) and may_be(labels, Kind.SEQUENCE)


def as_float(given: Argument) -> str | None:
    """A variable is there to be changed."""
    if isinstance(given.node, ast.Constant):
        return repr(float(constant(given)))
    return None if may_be(given, Kind.VARIABLE | Kind.OBJECT | Kind.FUNCTION) else "float({value})"


def is_text_or_tensor(given: Argument) -> bool:
    return must_be(given, Kind.TEXT) or bool(calls_making(given, "tensorflow.constant"))


def respelt(spellings: dict[object, str]) -> Callable[[Argument], str | None]:
    """The new text of a literal that is written in place."""
    return lambda given: (
        spellings.get(seen)
        if isinstance(given.node, ast.Constant) and (seen := constant(given)) is not UNKNOWN
        else None
    )
