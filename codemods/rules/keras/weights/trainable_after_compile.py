"""Keras 2 trained what was trainable at `compile`; Keras 3 goes by the flags when training starts.

The usual GAN compiles its discriminator, freezes it, and compiles the combined model. Today that
discriminator never learns. The fix has each such model keep the flags that it was compiled with.
Code that sets the flags again before each training call, or compiles anew, is left alone.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.freezing import Event, histories, is_part_of, is_same
from codemods.edits import code, insert_after
from codemods.infer.calls import as_call
from codemods.infer.constants import constant
from codemods.infer.placement import is_pure
from codemods.project.era import era_of
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import block_of, parent, statement_of, text_of

rule = Rule("trainable-after-compile", __doc__, training_only=True)


@rule.on_attribute("trainable")
def changed(store: ast.Attribute) -> Iterator[Finding]:
    if not isinstance(store.ctx, ast.Store) or not era_of(store).is_legacy:
        return
    stale = (
        event.node
        for history in histories(store)
        for index, event in enumerate(history)
        if event.kind == "compile" and _trains_with_other_flags(history, index)
    )
    for call in dict.fromkeys(stale):
        assert isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
        if not _is_kept(model := call.func.value):
            keep = insert_after(call, code("$support.train_as_compiled({model})", model=model))
            fix = Fix(keep) if is_pure(model) and isinstance(parent(call), ast.Expr) else None
            cause = (
                f"trainable is changed after this, which now alters what {text_of(model)} learns"
            )
            step = "restore the flags round each of its training calls"
            yield Finding(call, f"{cause}; {step}", fix, silent=True)


def _trains_with_other_flags(history: list[Event], start: int) -> bool:
    model = history[start].subject
    compiled, is_trained = history[:start], False
    for index, event in enumerate(history[start + 1 :], start + 1):
        if event.kind != "set" and is_same(event.subject, model):
            if event.kind == "compile":
                return False
            if _differ(compiled, history[:index], history[start]):
                return True
            is_trained = True
    # Where the training is out of sight, a second model compiled round the change gives it away.
    is_shared = any(event.kind == "compile" for event in history[start + 1 :])
    return not is_trained and is_shared and _differ(compiled, history, history[start])


def _differ(earlier: list[Event], later: list[Event], compiled: Event) -> bool:
    changes = [event for event in later[len(earlier) :] if event.kind == "set"]
    return any(
        _flag(earlier, change) != _flag(later, change)
        and is_part_of(change.subject, compiled.subject)
        for change in changes
    )


def _flag(history: list[Event], like: Event) -> object:
    """What the last assignment left in the layers that this one sets."""
    for event in reversed(history):
        if event.kind == "set" and is_same(event.subject, like.subject):
            if event.extent != "some layers" or _target(event) == _target(like):
                return event.flag
    made = as_call(like.subject)
    return made is None or constant(made.arguments.get("trainable")) is not False


def _target(event: Event) -> object:
    """Two assignments set the same layers if they are spelt alike, in loops that are alike."""
    loop = parent(statement_of(event.node))
    return ast.dump(event.node), ast.dump(loop.iter) if isinstance(loop, ast.For) else None


def _is_kept(model: ast.expr) -> bool:
    statement = statement_of(model)
    block = block_of(statement)
    for later in block[block.index(statement) + 1 :]:
        if isinstance(later, ast.Expr) and isinstance(later.value, ast.Call):
            if support_name(later.value.func) == "train_as_compiled":
                return ast.dump(model) in map(ast.dump, later.value.args)
    return False
