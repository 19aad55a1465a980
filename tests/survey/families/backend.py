"""The functions of the backend that compute on tensors, with each argument."""

from survey.generating import public, table, variations, written
from survey.probe import Probe

BISECTED = True
VALUES = table("""
    x: tf.constant(wave(2, 3, 4)) | tf.constant(wave(3, 4)) | tf.constant(indices(5, 3, 4)) | wave(3, 4) | keras.backend.variable(wave(3, 4)) | layer.kernel
    y increment decrement: tf.constant(wave(2, 3, 4, phase=1)) | 0.5
    dot.y batch_dot.y: tf.constant(wave(2, 4, 3)) | tf.constant(wave(4, 2)) | tf.constant(wave(2, 4))
    axis: 1 | -1 | [0, 1] | None
    axes: 1 | (2, 1)
    keepdims from_logits: True
    dtype: "float64" | "int32"
    a n rep k: 2
    min_value: -0.5 | None
    max_value: 0.5 | None | -0.7
    alpha threshold: 0.3
    pattern: (0, 2, 1)
    shape: (4, 6) | [-1]
    tensors: [tf.constant(wave(2, 3)), tf.constant(wave(2, 3))]
    stack.x: [tf.constant(wave(2, 3)), tf.constant(wave(2, 3))]
    target: tf.constant(np.eye(3, dtype="float32"))
    sparse_categorical_crossentropy.target indices targets: tf.constant([0, 2, 1])
    output predictions reference: tf.constant(chances(3, 3)) | tf.constant(np.eye(3, dtype="float32")[::-1]) | tf.constant(abs(wave(3, 3)))
    num_classes size start: 3
    stop: 9 | 1
    step: 2
    value: 0.5 | wave(2, 2) | [1, 2] | indices(3, 2)
    bias: tf.constant(wave(4))
    condition: tf.constant(True) | tf.constant(wave(2, 3) > 0)
    then_expression else_expression variables: tf.constant(wave(2, 3, 4))
    conv2d.x pool2d.x resize_images.x spatial_2d_padding.x depthwise_conv2d.x: tf.constant(wave(2, 5, 6, 4))
    kernel: tf.constant(wave(2, 4, 3))
    conv2d.kernel depthwise_kernel: tf.constant(wave(2, 2, 4, 3))
    pool_size strides dilation_rate: (2, 2)
    conv1d.strides conv1d.dilation_rate height_factor width_factor: 2
    padding: "same" | "causal"
    temporal_padding.padding: (0, 2)
    pool_mode: "avg"
    resize_images.data_format: "channels_last"
    interpolation: "bilinear"
    y_true labels: tf.constant([[0, 1], [1, 0]])
    y_pred: tf.constant(chances(2, 5, 3))
    input_length: tf.constant([[5], [4]])
    ctc_decode.input_length: tf.constant([5, 4])
    label_length: tf.constant([[2], [1]])
    greedy: False
""")  # noqa: E501
BUILT = "layer = keras.layers.Dense(4)\nlayer(keras.Input((3,)))\nfill(layer)\n"
NOT_COMPUTED = ("random", "truncated", "set_", "clear", "update", "print", "manual", "placeholder")
NOT_COMPUTED += ("dropout", "learning", "get_session", "get_uid", "reset", "py_", "name_scope")


def probes(release):
    for name, symbol in public(release, "backend", "function").items():
        signature = symbol.signature
        required = [p for p in signature.positional if p not in signature.defaults]
        is_known = all(p in VALUES or f"{name}.{p}" in VALUES for p in required)
        if name.startswith(NOT_COMPUTED) or not is_known:
            continue
        base, changes = variations(name, signature, VALUES)
        for change in changes:
            given = base | change
            placed = [given.pop(parameter) for parameter in required]
            call = f"keras.backend.{name}({', '.join(filter(None, [*placed, written(given)]))})"
            made = BUILT * ("layer.kernel" in call)
            yield Probe(f"backend.{name}", f"({written(change)})", f'{made}see("value", {call})')
