"""`CuDNNLSTM` and `CuDNNGRU` are gone. `LSTM` and `GRU` run on cuDNN where they can."""

from collections.abc import Iterator

from codemods.edits import add_argument, code, replace
from codemods.infer.calls import Call
from codemods.rule import Finding, Fix, Rule

rule = Rule("cudnn-layer", __doc__)

TWO_BIASES = (
    "the layer's weights are not loaded or set by hand, and training may differ a little: "
    "CuDNNLSTM kept two biases for each gate, and LSTM keeps their sum"
)


@rule.on_call("keras.layers.CuDNNLSTM", "keras.layers.CuDNNGRU")
def cudnn(call: Call) -> Iterator[Finding]:
    is_gru = call.calls("keras.layers.CuDNNGRU")
    layer, root = "GRU" if is_gru else "LSTM", (call.name or "").startswith("keras")
    edits = [
        replace(call.node.func, code(f"${'' if root else 'tensorflow.'}keras.layers.{layer}")),
        add_argument(call, "recurrent_activation", code('"sigmoid"')),
    ]
    if is_gru:
        edits.append(add_argument(call, "reset_after", "True"))
    assumes = "no weights that the old layer saved are loaded" if is_gru else TWO_BIASES
    fix = Fix(*edits, assumes=assumes) if len(call.node.args) <= 1 else None
    yield Finding(call, f"CuDNN{layer} is gone; use {layer} with sigmoid gates", fix)
