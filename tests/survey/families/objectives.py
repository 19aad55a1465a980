"""Losses and metrics as `compile` takes them by name, on outputs and labels of several shapes."""

from survey.families import losses
from survey.generating import public
from survey.probe import Probe

BISECTED = True
ON_OLDER = r"on (one-hot|flat-labels|column) after linear"
KINDS = ["one-hot", "int-labels", "signs", "columns", "flat-labels", "broadcast", "steps"]
KINDS += ["classes", "column", "step-column", "one-step", "flattened"]
SHORT_NAMES = ["accuracy", "acc", "crossentropy", "ce", "mse", "mae", "AUC", "Precision"]
ACTIVATIONS = ["linear", "sigmoid", "softmax"]


def probes(release):
    for name in public(release, "losses", "function"):
        if not losses.SKIPPED.fullmatch(name):
            for kind in kinds_for(name):
                yield probe(f"losses.{name}", name, kind, f'loss="{name}"')
            for last in ACTIVATIONS[1:] if "crossentropy" in name else ():
                for kind in kinds_for(name):
                    yield probe(f"losses.{name}", name, kind, f'loss="{name}"', last)
    accuracies = [name for name in public(release, "metrics", "function") if "accuracy" in name]
    for name in SHORT_NAMES + accuracies:
        for loss in ("mse", "binary_crossentropy", "sparse_categorical_crossentropy"):
            if name in SHORT_NAMES[:4] or loss.startswith("sparse" if "sparse" in name else "mse"):
                for kind in kinds_for(loss):
                    yield probe(f"metrics.{name}", loss, kind, f'loss="{loss}", metrics=["{name}"]')


def kinds_for(loss):
    return [kind for kind in KINDS if kind in losses.data_for(loss)]


def probe(api, loss, kind, options, last="linear"):
    truth, prediction = losses.data_for(loss)[kind]
    shape = prediction.partition("4,")[2].strip(" )")
    scale = "" if last == "linear" else " * 40"
    body = f"""
        inputs = keras.Input(({shape},))
        model = keras.Model(inputs, keras.layers.Activation("{last}")(inputs))
        model.compile(optimizer="sgd", {options})
        see("value", np.ravel(model.test_on_batch({prediction}{scale}, {truth})).tolist())
    """
    return Probe(api, f"{options} on {kind} after {last}", body)
