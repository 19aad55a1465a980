"""A `train_step` that returns just `{"loss": value}` now has a loss of 0 in the history.

`compile` always adds a metric named `loss`. Where a step's keys are exactly those of the model's
metrics, `fit` and `evaluate` report the metrics, and nothing has updated this one. Keras 2 reported
the value of the last batch.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, insert_after
from codemods.infer import infer
from codemods.infer.containers import contents
from codemods.infer.models.instances import MODEL
from codemods.infer.values import Value, returned
from codemods.project.classes import find_method, own_ancestry, own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import walk

rule = Rule("untracked-loss", __doc__, training_only=True)

TRACKING = {"update_state", "compiled_loss", "compute_metrics", "metrics", "result"}
METHOD = """
    def get_metrics_result(self):
        # Report what the steps return, not the loss metric that they never update.
        return {{}}
"""


@rule.on_subclass(MODEL)
def untracked(cls: ast.ClassDef) -> Iterator[Finding]:
    steps = filter(None, (own_method(cls, name) for name in ("train_step", "test_step")))
    results = (found for step in steps for result in returned(step) for found in infer(result))
    bare = list(filter(is_just_the_loss, results))
    if not bare or not era_of(cls).is_legacy:
        return
    tracks = any(node.attr in TRACKING for node in walk(own_ancestry(cls), ast.Attribute))
    if not (tracks or find_method(cls, "metrics") or find_method(cls, "get_metrics_result")):
        message = "this loss is now reported as 0; track it with a keras.metrics.Mean named loss"
        yield Finding(bare[0], message, Fix(insert_after(cls.body[-1], code(METHOD))), silent=True)


def is_just_the_loss(result: Value) -> bool:
    held = contents(result)
    return held is not None and held.kind is dict and held.length == 1 and "loss" in held.sure
