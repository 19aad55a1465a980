"""Each layer of a release, with arguments and inputs that it takes."""

import re

from survey.generating import public, table

NOT_LAYERS = re.compile(
    r"Input|Layer$|Wrapper|CuDNN|Abstract|.*Recurrent|ConvRNN|ConvLSTM2DCell|Preprocessing"
    r"|DenseFeatures|Stacked"
)
ON_TOKENS = re.compile(r"Category|Discretization|Hash|.*Lookup|Text")
MERGES = "Add|Average|Concatenate|Dot|Maximum|Minimum|Multiply|Subtract"
VALUES = table("""
    units filters output_dim nb_feature n: 3 | np.int64(3) | 3.0
    input_dim: 7 | 7.0 | np.int64(7)
    kernel_size: 3 | 2 | np.int64(2)
    pool_size: 3 | 1 | np.int64(2)
    size: 3 | 1
    strides dilation_rate depth_multiplier: 2
    groups: 2
    GroupNormalization.groups: 2 | -1 | 1
    padding: "same" | "causal" | "SAME"
    ZeroPadding1D.padding Cropping1D.cropping: 2 | (0, 2) | [1, 2] | 0 | 3
    ZeroPadding2D.padding Cropping2D.cropping: 2 | (0, 2) | [[1, 0], [0, 2]] | ((1, 0), 2) | 0 | 3
    ZeroPadding3D.padding Cropping3D.cropping: (0, 1, 0) | ((1, 0), (0, 2), (0, 0)) | 0 | 2
    output_padding: 1 | 0
    data_format: "channels_first"
    interpolation: "bilinear" | "nearest" | "bicubic" | "area" | "lanczos3" | "gaussian"
    activation: "relu" | None | "softmax" | keras.layers.LeakyReLU(0.1)
    recurrent_activation: "sigmoid" | "hard_sigmoid"
    use_bias center scale unit_forget_bias reset_after: True | False
    return_sequences return_state go_backwards stateful unroll time_major keepdims: True
    mask_zero normalize use_scale causal renorm crop_to_aspect_ratio synchronized: True
    fused: True | False
    implementation: 1 | 2
    dropout recurrent_dropout: 0.4
    rate: 0.4 | 0 | 0.0 | 1.0 | 1 | 1.5 | -0.1 | np.float32(0.4)
    stddev: 0.5 | 0 | 1 | 2.0
    noise_shape: (None, 1, 4) | (1, 5, 1) | [8, 1, 1] | (4,) | (None, 1, None)
    seed: 1 | np.int64(1)
    axis: 1 | -2 | [1, 2] | (2,) | 0 | None
    axes: -1 | 1 | (1, 1) | [2, 2]
    momentum: 0.5 | 0
    epsilon: 0.1 | 0
    virtual_batch_size: 1
    alpha negative_slope: 0.2 | 2 | 0 | -0.5
    theta threshold: 0.3 | 1 | -0.3
    max_value: 0.5 | 6 | 0
    shared_axes: 1 | [1] | [1, 2] | (2,)
    mask_value: 1.0 | 0 | -1
    l1 l2: 0.3
    dims: (2, 1) | [2, 1]
    target_shape: (4, 5) | (-1,) | [2, -1] | (np.int64(20),) | tf.TensorShape([20])
    input_length: 5
    function: lambda x: x * 2 | lambda x: x[:, 0] | lambda x: [x, x * 2] | lambda x: tf.argmax(x, -1)
    Lambda.output_shape: (5, 4) | lambda shape: shape | (None,)
    Lambda.mask: lambda x, mask: mask
    cell: keras.layers.SimpleRNNCell(3) | [keras.layers.GRUCell(3), keras.layers.LSTMCell(2)]
    Bidirectional.layer: keras.layers.SimpleRNN(3) | keras.layers.SimpleRNN(3, return_sequences=True) | keras.layers.LSTM(3, return_state=True) | keras.layers.SimpleRNN(3, go_backwards=True, return_sequences=True) | keras.layers.SimpleRNN(3, stateful=True) | keras.layers.SimpleRNN(3, activity_regularizer="l2") | keras.layers.SimpleRNN(3, trainable=False)
    TimeDistributed.layer: keras.layers.Dense(3) | keras.layers.BatchNormalization() | keras.layers.Dropout(0.4) | keras.layers.Dense(3, activity_regularizer="l2") | keras.layers.Flatten() | keras.Sequential([keras.layers.Dense(2)]) | keras.layers.Dense(3, trainable=False) | keras.layers.Softmax()
    layer: keras.layers.Dense(3) | keras.layers.Conv1D(3, 2)
    backward_layer: keras.layers.GRU(3, go_backwards=True)
    merge_mode: "sum" | "mul" | "ave" | None
    power_iterations: 3
    num_heads: 2 | 1
    key_dim value_dim: 3 | 3.0
    output_shape: 6 | (2, 3) | [6]
    attention_axes: 1 | (1,) | -2
    score_mode: "concat"
    equation: "abc,cd->abd" | "...c,cd->...d"
    EinsumDense.output_shape: (None, 3) | 3 | (5, 3)
    bias_axes: "d"
    height: 4 | 8
    width: 3 | 9
    Rescaling.scale: 0.5 | 2 | [1.0, 2.0, 3.0] | np.array([1.0, 2.0, 3.0])
    offset: -1 | [0.1, 0.2, 0.3]
    factor height_factor: 0.3 | (0.1, 0.4) | (-0.3, -0.1) | [0.2, 0.2] | 0 | 1.5
    width_factor: 0.2 | (0.2, 0.2)
    mode: "horizontal" | "vertical"
    fill_mode: "constant" | "nearest" | "wrap"
    fill_value: 0.5
    value_range: (0, 1) | [-1.0, 1.0]
    RandomRotation.interpolation RandomTranslation.interpolation RandomZoom.interpolation: "nearest"
    mean: 0.5 | [0.1, 0.2, 0.3, 0.4]
    variance: 4.0 | 0.0
    invert: True
    Dense.trainable BatchNormalization.trainable SpectralNormalization.trainable: False
    Dropout.trainable Bidirectional.trainable TimeDistributed.trainable Embedding.trainable: False
    Dense.dtype Conv2D.dtype GRU.dtype Activation.dtype Lambda.dtype Add.dtype: "float64"
    BatchNormalization.dtype LayerNormalization.dtype: "float64" | "float16"
    Embedding.dtype: "float64" | "int32"
    activity_regularizer: keras.regularizers.l2(0.1)
""")  # noqa: E501
SHAPES = {
    "Embedding": [(5,)],
    "RepeatVector|Highway|MaxoutDense": [(4,)],
    ".*Cell": [(5, 4)],
    "ConvLSTM1D": [(2, 6, 2)],
    "ConvLSTM2D": [(2, 4, 5, 2)],
    "ConvLSTM3D": [(2, 3, 4, 3, 2)],
    "Random.*|CenterCrop|Res(izing|caling)": [(6, 7, 3)],
    "Conv2D.*": [(6, 5, 4)],
    ".*2D": [(6, 5, 2)],
    ".*3D": [(4, 5, 4, 2)],
    MERGES: [(5, 4), (5, 4)],
    ".*Attention": [(5, 4), (6, 4)],
    ".*": [(5, 4)],
}
"""Of one sample."""


def layers(release):
    """The name, API and symbol of each."""
    for module in ("layers", "layers.experimental.preprocessing"):
        for name, symbol in public(release, module, "class").items():
            is_alias = module != "layers" and release.snapshot.has(f"keras.layers.{name}")
            if not (NOT_LAYERS.match(name) or is_alias):
                yield name, f"{module}.{name}", symbol


def shapes_for(name):
    return next(shapes for pattern, shapes in SHAPES.items() if re.fullmatch(pattern, name))


def applied(name, tensors, more=""):
    """The call of `layer` on these tensors."""
    given = ", ".join(tensors)
    given = f"[{given}]" if len(tensors) > 1 and name != "MultiHeadAttention" else given
    callee = "keras.layers.RNN(layer)" if name.endswith("Cell") else "layer"
    return f"{callee}({given}{more and ', '}{more})"
