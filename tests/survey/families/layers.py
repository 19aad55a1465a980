"""Each layer in a functional model: with each argument, and on inputs of several kinds."""

import re
from dataclasses import dataclass

from survey.generating import is_gone, table, variations, written
from survey.layer_calls import MERGES, ON_TOKENS, VALUES, applied, layers, shapes_for
from survey.probe import Probe

BISECTED = True
ON_OLDER = r"\(\)( masked)?$|2D.* \(strides=2, padding=.same.\)"
ON_OLDER += r"|(ReLU|Norm|Dropout|Up|Dense)\w* \(\w+=[^,]*\)$"
CROSSED = [
    ("strides", "padding"),
    ("dilation_rate", "padding"),
    ("dilation_rate", "strides"),
    ("pool_size", "padding"),
    ("strides", "output_padding"),
    ("strides", "padding", "output_padding"),
    ("return_sequences", "go_backwards"),
    ("max_value", "threshold"),
    ("negative_slope", "threshold"),
    ("axes", "normalize"),
    ("height", "width"),
    ("height", "crop_to_aspect_ratio"),
    ("height_factor", "width_factor"),
    ("mean", "variance"),
    ("data_format", "keepdims"),
]
UNDER_A_MASK = {"return_sequences", "go_backwards", "return_state", "unroll", "layer", "function"}
UNDER_A_MASK |= {"merge_mode", "mask", "axis", "causal", "keepdims", "activation"}
CALL_VALUES = table("""
    use_causal_mask return_attention_scores: True
    attention_mask: indices(2, 3, 5, 6) | indices(2, 3, 5, 6) > 0 | indices(2, 3, 1, 6) * 1.0
    mask: indices(3, 3, 5) > 0 | indices(2, 3, 5) | indices(2, 3, 5).astype("float32")
    Softmax.mask: indices(3, 3, 5, 4) > 0 | indices(2, 3, 5, 4).astype("float32")
    training: True | False | 1
""")
RANDOM = re.compile(r"Random|Noise|Dropout|dropout=0")
TAKE_LISTS = ("Dense", "Embedding", "Softmax", "Normalization", "Dropout")
AS_ONE = {
    "regularizer": "keras.regularizers.l2(0.{})",
    "constraint": "keras.constraints.MaxNorm(0.{})",
    "initializer": "keras.initializers.Constant(0.{})",
}


@dataclass(frozen=True)
class Data:
    label: str = ""
    dtype: str = "float32"
    reshaped: object = tuple
    """Makes a sample's shape from the usual one."""
    masked: tuple[int, ...] = ()
    is_open: bool = False


MASKED = Data("masked", masked=(0, 1))
KINDS = [
    Data("int32", "int32"),
    Data("one axis less", reshaped=lambda shape: shape[1:]),
    Data("one axis more", reshaped=lambda shape: (2, *shape)),
    Data("one channel", reshaped=lambda shape: (*shape[:-1], 1)),
    Data("length 1", reshaped=lambda shape: (1, *shape[1:])),
    Data("open length", is_open=True),
    MASKED,
]
RARE_KINDS = [Data(dtype, dtype) for dtype in ("float64", "uint8", "bool")]
ON_RARE_KINDS = (
    "Dense|Conv2D|Embedding|Add|Multiply|Concatenate|Lambda|Flatten|Res.*|Random.*|Max.*2D"
)
BY_ITS_SIBLINGS = re.compile(r"ConvLSTM[13]D|.*Cell|.*3D")
"""These share their code with other layers, so get fewer probes."""
FOR_SEVERAL = [Data("first masked", masked=(0,)), Data("second masked", masked=(1,))]
MISMATCHES = [(1, 4), (5, 1), (4,), (1,), ()]


def probes(release):
    for name, api, symbol in layers(release):
        if not ON_TOKENS.match(name):
            found = of_layer(release, name, api, symbol.signature)
            yield from [next(found)] if is_gone(release, api) else found


def of_layer(release, name, api, signature):
    extra = {"trainable", "dtype", "activity_regularizer"} - set(signature.positional)
    base, changes = variations(name, signature, VALUES, CROSSED, extra=sorted(extra))
    base |= {"groups": "2"} if name == "GroupNormalization" else {}
    shapes = shapes_for(name)

    def probe(change, data=Data(), more="", shapes=shapes, look=None):
        label = " ".join(filter(None, [f"({written(change)})", data.label, more]))
        made = f"keras.{api}({written(base | change)})"
        trains = label in ("()", "() masked") or re.search("Norm|stateful", made)
        return Probe(api, label, program(name, made, shapes, data, more, look, trains))

    if BY_ITS_SIBLINGS.fullmatch(name):
        changes = list({tuple(c): c for c in reversed(changes) if len(c) < 2}.values())[::-1]
    for change in changes:
        yield probe(change)
        if change and change.keys() <= UNDER_A_MASK and len(shapes[0]) == 2:
            yield probe(change, MASKED)
    kinds = KINDS[-2:] if BY_ITS_SIBLINGS.fullmatch(name) else KINDS
    kinds = kinds + RARE_KINDS * bool(re.fullmatch(ON_RARE_KINDS, name))
    for data in kinds + FOR_SEVERAL * (len(shapes) > 1):
        yield probe({}, data)
    for other in MISMATCHES if re.fullmatch(MERGES, name) else ():
        yield probe({}, Data(f"with {other}"), shapes=[shapes[0], other])
    if re.fullmatch(MERGES, name):
        yield probe({}, Data("one input"), shapes=shapes[:1])
        yield probe({}, Data("three inputs", masked=(0, 1, 2)), shapes=shapes[:1] * 3)
    for kind, value in AS_ONE.items():
        takers = [p for p in signature.positional if p.endswith(kind) and "activity" not in p]
        if change := {taker: value.format(place + 1) for place, taker in enumerate(takers)}:
            made = f"keras.{api}({written(base | change)})"
            look = {"initializer": "layer.get_weights()", "constraint": CONSTRAINED}.get(kind)
            yield Probe(api, f"each {kind}", program(name, made, shapes, Data(), "", look))
    call = release.snapshot.get(f"{release.package}.{api}.call")
    if call and call.signature and not name.endswith("Cell"):
        skip = 2 if name == "MultiHeadAttention" else 1
        for change in variations(name, call.signature, CALL_VALUES, skip=skip)[1][1:]:
            if "training" not in change or "Norm" in name:
                more = written({k: as_tensor(v) for k, v in change.items()})
                yield probe({}, more=more)
    if any(parameter.endswith("initializer") for parameter in signature.positional):
        wide = {p: "48" for p in ("units", "filters", "output_dim", "key_dim") if p in base}
        wider = [(*shape[:-1], 64) for shape in shapes]
        yield probe(wide, Data("initial weights"), shapes=wider, look="starts(layer)")
    if not release.is_graph and not BY_ITS_SIBLINGS.fullmatch(name):
        yield from direct_calls(name, api, f"keras.{api}({written(base)})", shapes)


CONSTRAINED = "[w.constraint and w.constraint(w * 1) for w in fill(model).weights]"


def as_tensor(value):
    return f"tf.constant({value})" if "indices" in value else value


def program(name, made, shapes, data, more, look, trains=False):
    lines, tensors, arrays = [], [], []
    is_random = RANDOM.search(made)
    for place, shape in enumerate(map(data.reshaped, shapes)):
        dtype = "int32" if name == "Embedding" and data.dtype == "float32" else data.dtype
        declared = (None, *shape[1:]) if data.is_open else shape
        given = f"batch_shape={(3, *shape)}" if "stateful" in made else f"{declared}"
        lines.append(f'x{place} = keras.Input({given}, dtype="{dtype}")')
        is_masked = place in data.masked
        tensors.append(f"keras.layers.Masking()(x{place})" if is_masked else f"x{place}")
        sizes = ", ".join(map(str, (1 if is_random else 3, *shape)))
        values = f"wave({sizes}, phase={place})" if "float" in dtype else f"indices(7, {sizes})"
        values = f'{values}.astype("{dtype}")'
        values = f"{values}.repeat(8, 0)" if is_random else values
        arrays.append(f"padded({values})" if is_masked and not is_random else values)
    inputs = ", ".join(f"x{place}" for place in range(len(shapes)))
    inputs = f"[{inputs}]" if len(shapes) > 1 else inputs
    call = applied(name, tensors, more)
    call = f"layer([{tensors[0]}])" if data.label == "one input" else call
    given = f"[{', '.join(arrays)}]" + ", training=True" * bool(trains and not is_random)
    look = look or f"{'noise' if is_random else 'behaviour'}(model, {given})"
    aspect = "" if look.startswith(("noise", "behaviour")) else "weights"
    last = [f"layer = {made}", f"model = keras.Model({inputs}, {call})", f'see("{aspect}", {look})']
    return "\n".join(lines + last)


def direct_calls(name, api, made, shapes):
    for kind, form in {"an array": '{}.astype("float64")', "a list": "{}.tolist()"}.items():
        maker = "indices(7, 3, {})" if name == "Embedding" else "wave(3, {})"
        given = [form.format(maker.format(", ".join(map(str, shape)))) for shape in shapes]
        call = applied(name, given)
        body = f'layer = {made}\n{call}\nfill(layer)\nsee("output", {call})'
        if not name.startswith("Random") and (kind == "an array" or name in TAKE_LISTS):
            yield Probe(api, f"called on {kind}", body)
