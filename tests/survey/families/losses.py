"""Each loss, as a function and as a class, with each argument and on labels of several kinds."""

import re

from survey.generating import public, table, variations, written
from survey.probe import Probe

BISECTED = True
ON_OLDER = r"on (one-hot|classes|flat-labels|column|certain|steps|binary|reals)$"
VALUES = table("""
    from_logits apply_class_balancing: True
    label_smoothing: 0.2 | 1
    axis: 1 | 0 | -2
    delta: 0.3 | 2
    gamma: 0.5 | 3 | 0
    alpha: 0.6
    CategoricalFocalCrossentropy.alpha categorical_focal_crossentropy.alpha: 0.6 | [0.2, 0.3, 0.5]
    ignore_class: 1 | -1
    threshold: 0.3 | 0 | 1 | -0.2
    k: 2 | 1
    reduction: "none" | "sum" | None
""")
DATA = table("""
    one-hot: np.eye(3, dtype="float32")[indices(3, 4)] | chances(4, 3)
    soft: chances(4, 3, phase=1) | chances(4, 3)
    binary: indices(2, 4, 3).astype("float32") | abs(wave(4, 3))
    signs: indices(2, 4, 3).astype("float32") * 2 - 1 | wave(4, 3)
    reals: wave(4, 3, phase=1) * 3 | wave(4, 3) * 3
    large: wave(4, 3, phase=1) * 100 | wave(4, 3) * 100
    tiny: abs(wave(4, 3, phase=1)) * 1e-8 | abs(wave(4, 3)) * 1e-8
    certain: np.eye(3, dtype="float32")[[0, 1, 2, 0]] | np.eye(3, dtype="float32")[[0, 2, 2, 1]]
    ties: np.eye(3, dtype="float32")[[0, 1, 2, 0]] | np.full((4, 3), 0.5, "float32")
    zeros: np.zeros((4, 3), "float32") | abs(wave(4, 3))
    int-labels: indices(2, 4, 3) | chances(4, 3)
    bool-labels: indices(2, 4, 3) > 0 | chances(4, 3)
    all-int: indices(2, 4, 3) | indices(2, 4, 3, phase=1)
    float64: chances(4, 3, phase=1).astype("float64") | chances(4, 3).astype("float64")
    float16: chances(4, 3, phase=1) | chances(4, 3).astype("float16")
    vectors: indices(2, 4).astype("float32") | abs(wave(4))
    columns: indices(2, 4, 1).astype("float32") | abs(wave(4, 1))
    flat-labels: indices(2, 4).astype("float32") | abs(wave(4, 1))
    flat-predictions: indices(2, 4, 1).astype("float32") | abs(wave(4))
    broadcast: indices(2, 4, 1).astype("float32") | chances(4, 3)
    steps: np.eye(3, dtype="float32")[indices(3, 4, 2)] | chances(4, 2, 3)
""")
SPARSE_DATA = table("""
    classes: indices(3, 4) | chances(4, 3)
    column: indices(3, 4, 1) | chances(4, 3)
    float-classes: indices(3, 4).astype("float32") | chances(4, 3)
    uint8-classes: indices(3, 4).astype("uint8") | chances(4, 3)
    unnormalized: indices(3, 4) | abs(wave(4, 3))
    reals: indices(3, 4) | wave(4, 3) * 3
    certain: np.array([0, 1, 2, 0]) | np.eye(3, dtype="float32")[[0, 2, 2, 1]]
    ties: indices(3, 4) | np.full((4, 3), 0.5, "float32")
    float64: indices(3, 4) | chances(4, 3).astype("float64")
    one-sample: np.array([1]) | chances(1, 3)
    scalar: np.array(1) | chances(3)
    steps: indices(3, 4, 2) | chances(4, 2, 3)
    step-column: indices(3, 4, 2, 1) | chances(4, 2, 3)
    one-step: indices(3, 4, 1) | chances(4, 1, 3)
    flattened: indices(3, 8) | chances(4, 2, 3)
""")
WEIGHTS = table("""
    scalar: 0.5 | one-hot
    samples: np.array([0.5, 0, 2, 1.5], "float32") | one-hot
    column: np.array([[0.5], [0], [2], [1.5]], "float32") | one-hot
    entries: abs(wave(4, 3)) | one-hot
    integers: np.array([1, 0, 2, 1]) | one-hot
    booleans: np.array([True, False, True, True]) | one-hot
    samples-of-steps: np.array([0.5, 0, 2, 1.5], "float32") | steps
    steps: abs(wave(4, 2)) | steps
    step-column: abs(wave(4, 2, 1)) | steps
""")
SKIPPED = re.compile(r"Loss|Reduction|get|.*serialize.*")


def data_for(name):
    return SPARSE_DATA if "sparse" in name.lower() else DATA


def cases(name, changes, weighted):
    """The change of arguments, the kind of data and the kind of weights of each probe."""
    data = data_for(name)
    usual = next(iter(data))
    for change in changes[1:]:
        kinds = ["steps"] if "axis" in change else [usual]
        kinds += ["reals", "certain"] if "from_logits" in change else []
        yield from ((change, kind, None) for kind in kinds)
        if weighted and change.keys() & {"reduction", "ignore_class", "class_id", "top_k"}:
            yield change, usual, "samples"
    yield from (({}, kind, None) for kind in data)
    for weights, (_, kind) in WEIGHTS.items() if weighted else ():
        yield {}, kind if kind in data else usual, weights


def label(change, kind, weights):
    return f"({written(change)}) on {kind}" + (f" weighted by {weights}" if weights else "")


def given(name, kind):
    truth, prediction = data_for(name)[kind]
    return f"y = tf.constant({truth})\np = tf.constant({prediction})\n"


def functions(release, module):
    others = public(release, "losses", "function").values() if module != "losses" else ()
    for name, symbol in public(release, module, "function").items():
        if SKIPPED.fullmatch(name) or symbol in others:
            continue
        api = f"{module}.{name}"
        _, changes = variations(name, symbol.signature, VALUES, skip=2)
        for change, kind, _ in cases(name, changes, weighted=False):
            call = f"keras.{api}({', '.join(filter(None, ['y, p', written(change)]))})"
            body = f'see("value", {call})\nsee("gradient", slope(lambda p: {call}, value_of(p)))'
            body = body if module == "losses" else body.partition("\n")[0]
            yield Probe(api, label(change, kind, None), given(name, kind) + body)
        yield from other_forms(name, api, f"keras.{api}")


def other_forms(name, api, callee):
    truth, prediction = next(iter(data_for(name).values()))
    for form, end in {"arrays": "", "lists": ".tolist()"}.items():
        yield Probe(api, f"on {form}", f'see("value", {callee}({truth}{end}, {prediction}{end}))')
    if "crossentropy" in name.lower():
        last = "sigmoid" if "binary" in name.lower() else "softmax"
        for form in (f"keras.activations.{last}", f"tf.nn.{last}"):
            made = f"{form}(tf.constant(wave(4, 3) * 40))"
            yield Probe(api, f"after {form}", f'see("value", {callee}({truth}, {made}))')


def probes(release):
    yield from functions(release, "losses")
    for name, symbol in public(release, "losses", "class").items():
        if SKIPPED.fullmatch(name):
            continue
        api = f"losses.{name}"
        _, changes = variations(name, symbol.signature, VALUES)
        for change, kind, weights in cases(name, changes, weighted=True):
            more = f", sample_weight=tf.constant({WEIGHTS[weights][0]})" if weights else ""
            body = f'loss = keras.{api}({written(change)})\nsee("value", loss(y, p{more}))'
            yield Probe(api, label(change, kind, weights), given(name, kind) + body)
        yield from other_forms(name, api, f"keras.{api}()")
