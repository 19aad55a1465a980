"""When `RNN(LSTMCell(...))` is the same model as `keras.layers.LSTM`, and the edits for that."""

import ast
import re

from codemods.api.aliases import KERAS, is_tensorflow
from codemods.domain.keras.weight_layout import copies_layers, depends_on_layout
from codemods.edits import Edit, Quoted, Text, code, delete, keyword, name_argument, replace
from codemods.infer import infer
from codemods.infer.calls import Argument, Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.openness import why_open
from codemods.infer.placement import means_the_same_at, runs_once_per_statement
from codemods.infer.uses import final_uses, uses
from codemods.project.names import qualified
from codemods.syntax.reaching import reads_of
from codemods.syntax.tree import (
    block_of,
    call_given,
    call_of,
    last_name,
    module_of,
    parent,
    statement_of,
    walk,
)

STOCK_DEFAULTS = {
    "use_peepholes": (False, None),
    "state_is_tuple": (True,),
    "reuse": (False, None),
    **dict.fromkeys(("cell_clip", "num_proj", "proj_clip"), (None,)),
    **dict.fromkeys(("num_unit_shards", "num_proj_shards"), (None,)),
}
# Initializers that fill two kernels as they would one, or whose scale merely follows the shape.
SPLITTABLE = re.compile(r"(?i)constant|zeros|ones|uniform|normal|variance_?scaling")
ACTIVATIONS = ("tanh", "relu", "sigmoid", "elu", "selu", "softsign", "softplus")


def has_value(call: Call, parameter: str, values: tuple[object, ...]) -> bool:
    """Whether an argument is left out, or is known to be one of these."""
    argument = call.argument(parameter)
    return argument is None or constant(argument) in values


def as_stock_layer(cell: Call) -> list[Edit] | None:
    """The edits that turn `RNN(cell)` into `LSTM(...)`, if that is the same model."""
    layer, options = only_layer(cell), stock_options(cell)
    given = layer.argument("cell") if layer else None
    if not (layer and given and options) or not has_value(layer, "return_state", (False,)):
        return None
    if layer.unpacks or takes_state(layer.node) or depends_on_layout(module_of(cell.node)):
        return None
    if (dtype := cell.argument("dtype")) and not is_default_dtype(dtype):
        return None
    edits = [replace(layer.node.func, "$keras.layers.LSTM")]
    others = {name: a for name, a in layer.arguments.items() if name != "cell"}
    edits += [name_argument(a, name) for name, a in others.items() if not a.keyword]
    if given.keyword:
        edits.append(name_argument(given, "units"))
    edits.append(replace(given, options))
    statement = parent(cell.node)
    return [*edits, delete(statement)] if isinstance(statement, ast.Assign) else edits


def only_layer(cell: Call) -> Call | None:
    """The `RNN` call that holds the cell, or that alone reads the variable which does."""
    place: ast.AST = cell.node
    if isinstance(statement := parent(place), ast.Assign):
        [target, *more] = statement.targets
        reads = reads_of(target) if isinstance(target, ast.Name) and not more else []
        if len(reads) != 1 or len(final_uses(cell.node)) != 1 or len(infer(reads[0])) != 1:
            return None
        place = reads[0]
        is_movable = all(is_repeatable(a.node) for a in cell.written)
        if not is_movable or not is_side_by_side(statement, place):
            return None
    layer = as_call(call_given(place))
    is_rnn = layer and qualified(layer.node.func) and layer.calls("keras.layers.RNN")
    return layer if is_rnn else None


def is_side_by_side(statement: ast.Assign, read: ast.AST) -> bool:
    """Whether the variable is read once each time it is set, with its names unchanged."""
    is_same_block = statement_of(read) in block_of(statement) and runs_once_per_statement(read)
    return is_same_block and means_the_same_at(statement.value, read)


def is_repeatable(expression: ast.AST) -> bool:
    names = (qualified(call.func) for call in walk(expression, ast.Call))
    return all(name and is_tensorflow(name) for name in names)


def takes_state(layer: ast.Call) -> bool:
    """Whether the layer, or a `Bidirectional` round it, may be called with more than an input."""
    for use in uses(layer):
        call, taker = call_of(use), as_call(parent(use))
        if call and (len(call.args) != 1 or isinstance(call.args[0], ast.Starred)):
            return True
        if call and any(k.arg not in ("mask", "training") for k in call.keywords):
            return True
        if call and may_be(call.args[0], Kind.SEQUENCE):
            return True
        if not call and taker and taker.method != "add" and why_open(taker.node.func):
            return True
        if not call and taker and taker.calls("keras.layers.Bidirectional"):
            if taker.argument("backward_layer") or takes_state(taker.node):
                return True
        if isinstance(above := parent(use), ast.keyword) and above.arg in (
            "layer",
            "backward_layer",
        ):
            return True
    return False


def is_default_dtype(dtype: Argument) -> bool:
    return infer(dtype).must(
        lambda o: last_name(o.node) == "float32" or constant(o) in (None, "float32")
    )


def stock_options(cell: Call) -> list[Text] | None:
    """The arguments of `keras.layers.LSTM` that say what this cell's do."""
    carried = {"num_units", "initializer", "activation", "forget_bias", "name", "dtype"}
    units, initializer = cell.argument("num_units"), cell.argument("initializer")
    if cell.unpacks or units is None or not cell.arguments.keys() <= {*carried, *STOCK_DEFAULTS}:
        return None
    if not all(has_value(cell, name, values) for name, values in STOCK_DEFAULTS.items()):
        return None
    options: list[Text] = [units]
    if not has_value(cell, "activation", (None,)):
        if (name := activation_name(cell.arguments["activation"])) is None:
            return None
        if name != "tanh":
            options.append(keyword("activation", Quoted(name)))
    if initializer is None or constant(initializer) is None:
        options.append(code('recurrent_initializer="glorot_uniform"'))
    elif is_splittable(initializer):
        options += [keyword(f"{part}_initializer", initializer) for part in ("kernel", "recurrent")]
    else:
        return None
    if has_value(cell, "forget_bias", (1,)):
        return options
    return [*options, "unit_forget_bias=False"] if has_value(cell, "forget_bias", (0,)) else None


def activation_name(activation: Argument) -> str | None:
    found = infer(activation).only
    full = (found and qualified(found.node)) or ""
    name = full.rpartition(".")[2] if is_tensorflow(full) else constant(activation)
    return name if name in ACTIVATIONS else None


def is_splittable(initializer: Argument) -> bool:
    """Whether the initializer is a constant, or a built-in random one without a seed."""
    for found in infer(initializer):
        call = as_call(found)
        name = call.name if call else qualified(found.node) or f"keras.{constant(found)}"
        if not name or not is_tensorflow(name) or not SPLITTABLE.search(name.rpartition(".")[2]):
            return False
        if not KERAS.match(name) and copies_layers(module_of(found.node)):
            return False  # Keras cannot load one of TensorFlow's.
        if call and (call.unpacks or not has_value(call, "seed", (None,))):
            return False
        if call and (value := call.argument("value")) and not must_be(value, Kind.NUMBER):
            return False
    return is_repeatable(initializer.node)
