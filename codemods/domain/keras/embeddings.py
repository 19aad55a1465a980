"""The tables of `Embedding` layers, whose gradients have a row for each token in the batch."""

import ast

from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, may_be, must_be
from codemods.infer.values import Value
from codemods.project.mentions import is_in_code
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import calls_to

EMBEDDING = "keras.layers.Embedding"
GATHERS = ("tensorflow.gather", "tensorflow.nn.embedding_lookup", "keras.backend.gather")
SMALL, HUGE = 10**5, 2 * 10**6
"""In numbers. A pass over a table between the two shows in a step unless other layers dwarf it."""
HEAVY_LAYERS = ("LSTM", "GRU", "SimpleRNN", "RNN", "Conv1D", "Conv2D", "MultiHeadAttention")


def is_trained(embedding: Call) -> bool:
    return constant(embedding.argument("trainable")) is not False


def may_lack_penalty(embedding: Call) -> bool:
    penalty: Value | None = embedding.argument("embeddings_regularizer")
    if penalty is None:
        return True
    is_open = may_be(penalty, Kind.NONE) or bool(infer(penalty).unknown)
    return is_open and not isinstance(penalty.node, ast.BoolOp)


@memoized
def trained_tables(near: Module) -> list[Call]:
    return list(filter(is_trained, map(Call, calls_to(near.project, EMBEDDING, near=near))))


@memoized
def gathered_weights(near: Module) -> list[Call]:
    """The calls that make the variables which the project looks rows up in, like a table."""
    lookups = map(Call, calls_to(near.project, *GATHERS, near=near))
    tables = filter(None, (call.argument("params", "reference", position=0) for call in lookups))
    made = (as_call(origin) for table in tables for origin in infer(table))
    variables = {call.node: call for call in made if call and must_be(call, Kind.VARIABLE)}
    return [
        call for call in variables.values() if is_trained(call) and not call.argument("regularizer")
    ]


def has_sparse_gradients(near: Module) -> bool:
    return any(map(may_lack_penalty, trained_tables(near))) or bool(gathered_weights(near))


@memoized
def has_costly_table(near: Module) -> bool:
    """Whether a dense gradient would slow the training step noticeably."""
    sizes = [_size(table) for table in trained_tables(near) if may_lack_penalty(table)]
    if any(size and size >= HUGE for size in sizes):
        return True
    may_be_large = any(size is None or size > SMALL for size in sizes)
    return may_be_large and not any(is_in_code(layer, near) for layer in HEAVY_LAYERS)


def _size(table: Call) -> float | None:
    names = "input_dim", "output_dim"
    rows, width = (_largest(table.argument(name, position=at)) for at, name in enumerate(names))
    return rows * width if rows and width else None


def _largest(size: Value | None, depth: int = 0) -> float | None:
    """Roughly, since sizes are often written as `words + 1`, `10**6` or `int(1e6)`."""

    def of(origin: Value) -> float | None:
        match origin.node:
            case ast.Constant(int(number) | float(number)):
                return min(number, HUGE)
            case ast.Call(ast.Name("int"), [inner]):
                return _largest(origin.at(inner), depth + 1)
            case ast.BinOp(left, op, right):
                a, b = (_largest(origin.at(side), depth + 1) for side in (left, right))
                if a and b and min(a, b) > 0:
                    results = {ast.Mult: a * b, ast.Pow: a ** min(b, 24), ast.Add: a + b}
                    return min(results.get(type(op), a), HUGE)
        return None

    return max(filter(None, map(of, infer(size))), default=None) if size and depth < 4 else None
