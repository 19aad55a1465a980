"""With `save_best_only`, `ModelCheckpoint` now saves whenever the monitored value is missing.

Keras 2 skipped those epochs. So with a `validation_freq`, each epoch that is not validated now
overwrites the best model. With a `save_freq` in batches, the second comparison raises.
In TensorFlow 1, `save_freq` counted samples.
"""

from collections.abc import Iterator

from codemods.domain.keras.saving import SAVES, Access, accesses_in, fits_with
from codemods.infer.calls import Call
from codemods.infer.constants import constant, constants, may_be_true
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.rule import Finding, Note, Rule

rule = Rule("best-checkpoint", __doc__, training_only=True)

MISSING = "where the monitored value is missing, the model is now saved, not skipped"


@rule.on_module
def unmonitored(module: Module) -> Iterator[Finding]:
    for access in accesses_in(module, *SAVES):
        best = access.call.argument("save_best_only") if access.is_callback else None
        every = access.call.argument("save_freq") if access.is_callback else None
        if every and "epoch" not in constants(every) and era_of(module).is_tf1:
            message = "save_freq counted samples, and now counts batches; divide it by their size"
            yield Finding(every, message, silent=True)
        elif best and may_be_true(best) and era_of(module).is_legacy:
            yield from saved_anyway(access)


def saved_anyway(access: Access) -> Iterator[Finding]:
    call, fits = access.call, fits_with(access)
    monitor, every = call.argument("monitor"), call.argument("save_freq")
    is_validated = not monitor or any(str(name).startswith("val_") for name in constants(monitor))
    if every and "epoch" not in constants(every):
        if is_validated:
            yield Finding(every, f'{MISSING}; pass save_freq="epoch"', silent=True)
        else:
            cause = "comparing values before the first epoch has ended now raises"
            yield Finding(every, f'{cause}; pass save_freq="epoch"')
    elif is_validated and any(map(skips_validations, fits)):
        step = "validate every epoch, or skip the others in a subclass's on_epoch_end"
        yield Finding(monitor or call, f"{MISSING}; {step}", silent=True)
    elif is_validated and fits and not any(map(may_validate, fits)):
        yield Note(monitor or call, f"{MISSING}; pass validation data, or monitor the loss")


def skips_validations(fit: Call) -> bool:
    every = fit.argument("validation_freq")
    return every is not None and constant(every) != 1


def may_validate(fit: Call) -> bool:
    return fit.unpacks or len(fit.node.args) > 3 or any("valid" in name for name in fit.arguments)
