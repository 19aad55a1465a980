"""At the end of a batch, `logs` now holds the mean over the epoch so far.

Before TensorFlow 2.2 it held that batch's own loss and metrics, which loss curves and learning rate
finders rely on.
"""

from collections.abc import Iterator

from codemods.domain.keras.logs import is_hook, keys_in
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.rule import Finding, Rule
from codemods.syntax.tree import function_of, parent

rule = Rule("batch-logs", __doc__, training_only=True)

HOOKS = ("on_batch_end", "on_train_batch_end", "on_test_batch_end")


@rule.on_module
def running_mean(module: Module) -> Iterator[Finding]:
    for key in keys_in(module):
        function = function_of(key.place)
        if function is None or key.access == "write" or key.name in ("size", "batch"):
            continue
        name = getattr(function, "name", None) or getattr(parent(function), "arg", None)
        if name not in HOOKS or not is_hook(function) or module.attributes("reset_metrics"):
            continue
        if era_of(function).before("2.2"):
            cause = f"{key.name} is now the mean over the epoch so far, not the batch's own"
            step = "call model.reset_metrics() when a batch begins, at the cost of the epoch means"
            yield Finding(key.place, f"{cause}; {step}", silent=True)
