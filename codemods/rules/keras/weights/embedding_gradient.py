"""An `Embedding` trains differently wherever a batch holds a token more than once.

Its gradient has one row for each occurrence. Keras 2 summed a token's rows first. Today Adam,
RMSprop and their kin square each row by itself, so a token that occurs four times takes a first
step twice as long. A dense gradient has the rows summed: a penalty of zero makes it so in `fit`,
and `dense_gradients` does in a loop of your own. The same goes for a weight of the project's own
that `tf.gather` or `embedding_lookup` takes rows from.

That takes a pass over the whole table in each step. Where this would show, the rows are summed in
a subclass of Adam, Adagrad or RMSprop instead, or by `summed_gradients`. That is for a table of two
million numbers, and in a model with no recurrent, convolutional or attention layer, for any that
may have over 100,000. Other optimizers, and the Adagrad and RMSprop of 2.11 on, keep the penalty.

The subclasses of `legacy-optimizer` that leave absent rows alone need a sparse gradient.
Where a project has optimizers of both kinds, that is a note.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.embeddings import (
    EMBEDDING,
    gathered_weights,
    has_costly_table,
    is_trained,
    may_lack_penalty,
    trained_tables,
)
from codemods.domain.keras.model_calls import calls_named
from codemods.domain.keras.optimizers import BUILT_IN, BY_NAME, LAZY_KINDS, Optimizer
from codemods.edits import add_argument, code, comment, replace
from codemods.infer.calls import Call, as_call
from codemods.infer.constants import constants
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.mentions import is_in_code
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import calls_to
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import module_of

rule = Rule("embedding-gradient", __doc__, training_only=True)

CAUSE = "the optimizer no longer sums the gradients of a token that a batch repeats"
WHY = "L2(0.0) makes the optimizer sum the gradients of a repeated token, as Keras 2 did."
NO_PENALTY = code("$keras.regularizers.L2(0.0)")


@rule.on_call(EMBEDDING)
def in_compiled_model(call: Call) -> Iterator[Finding]:
    home = module_of(call.node)
    if not era_of(call.node).is_legacy or not is_trained(call):
        return
    penalty = call.argument("embeddings_regularizer")
    if penalty and is_zero(penalty) and has_lazy_optimizer(home):
        cause = "with this penalty, the rows of tokens that a batch lacks move too"
        yield Note(call, f"{cause}; drop it if a Lazy optimizer trains this table")
    if not may_lack_penalty(call):
        return
    if any(map(squares_rows, optimizers_near(home))) and calls_named(home, "compile"):
        message = f"{CAUSE}; a penalty of zero makes the gradient dense, which sums them"
        if penalty:
            is_literal = isinstance(penalty.node, ast.Constant)
            new = NO_PENALTY if is_literal else code("{old} or {new}", old=penalty, new=NO_PENALTY)
            yield Finding(
                call, message, Fix(replace(penalty, new), comment(call, WHY)), silent=True
            )
        elif call.unpacks:
            yield Note(call, f"{CAUSE}; unless it has one, give it embeddings_regularizer=L2(0.0)")
        else:
            fix = Fix(add_argument(call, "embeddings_regularizer", NO_PENALTY), comment(call, WHY))
            yield Finding(call, message, fix, silent=True)


@rule.on_method("keras.layers.Layer.add_weight")
def gathered(call: Call) -> Iterator[Finding]:
    home = module_of(call.node)
    if not era_of(home).is_legacy or all(call.node is not w.node for w in gathered_weights(home)):
        return
    if any(map(squares_rows, optimizers_near(home))) and calls_named(home, "compile"):
        fix = Fix(add_argument(call, "regularizer", NO_PENALTY), comment(call, WHY))
        message = f"{CAUSE}; a penalty of zero makes the gradient dense, which sums them"
        yield Finding(call, message, None if call.unpacks else fix, silent=True)


@rule.on_method(".apply_gradients")
def in_own_loop(call: Call) -> Iterator[Finding]:
    home, pairs = module_of(call.node), call.argument("grads_and_vars", position=0)
    if pairs is None or not era_of(call.node).is_legacy:
        return
    is_done = isinstance(pairs.node, ast.Call) and support_name(pairs.node.func)
    if is_done or not any(map(squares_rows, optimizers_near(home))):
        return
    if trained_tables(home) or gathered_weights(home):
        is_small = not has_costly_table(home) and not gathered_weights(home)
        helper = "dense_gradients" if is_small else "summed_gradients"
        fix = Fix(replace(pairs, code(f"$support.{helper}({{pairs}})", pairs=pairs)))
        yield Finding(pairs, f"{CAUSE}; sum them first", fix, silent=True)


@memoized
def optimizers_near(home: Module) -> list[Optimizer]:
    """The built-in optimizers of the files that imports join to this one."""
    found = [Optimizer.made_by(Call(node)) for node in calls_to(home.project, *BUILT_IN, near=home)]
    for call in calls_named(home, "compile"):
        given = call.argument("optimizer", position=0)
        default = ["rmsprop"] if call.argument("loss") else []
        for name in constants(given) if given else default:
            if kind := BY_NAME.get(str(name).lower()):
                found.append(Optimizer(kind, call.name or "", module_of(call.node)))
    return found


def squares_rows(optimizer: Optimizer) -> bool:
    """The optimizers of the support code sum the rows by themselves."""
    return optimizer.kind != "SGD" and not optimizer.needs_old_class


def is_zero(penalty: Value) -> bool:
    """The note outlasts the fix, which does not mend what it is about."""
    made = as_call(penalty)
    return made is not None and [constants(factor) for factor in made.written] == [[0.0]]


def has_lazy_optimizer(near: Module) -> bool:
    return any(is_in_code(f"Lazy{kind}", near) for kind in LAZY_KINDS)
