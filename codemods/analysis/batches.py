"""The batches that a generator of the project's gives to `fit` and its kin."""

import ast
from collections.abc import Iterator

from codemods.analysis.values import Value, callees, origins, yielded


def batches_of(source: Value) -> Iterator[Value]:
    for made in origins(source):
        if isinstance(made.node, ast.GeneratorExp):
            yield made.at(made.node.elt)
        elif isinstance(made.node, ast.Call):
            for frame in callees(made):
                yield from (Value(batch, frame) for batch in yielded(frame.function))
