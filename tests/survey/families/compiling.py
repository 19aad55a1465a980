"""Ops in a loss, on a machine with a GPU, where `compile` now chooses XLA.

Keras is only told of a GPU, so XLA compiles for the CPU.
"""

from survey.probe import Probe

CALLS = """
keras.backend.ctc_batch_cost(labels, x[..., 0], [[4], [4]], [[2], [2]])
keras.backend.ctc_decode(x[..., 0], [4, 4])
tf.nn.ctc_loss(tf.sparse.from_dense(labels), x[..., 0], None, [4, 4], False, blank_index=0)
tf.compat.v1.nn.ctc_loss(tf.sparse.from_dense(labels), x[..., 0], [4, 4], time_major=False)
tf.nn.ctc_greedy_decoder(x[..., 0], [2] * 4)
tf.nn.ctc_beam_search_decoder(x[..., 0], [2] * 4)
tf.edit_distance(tf.sparse.from_dense(labels), tf.sparse.from_dense(labels))
tf.py_function(abs, [x], x.dtype)
tf.numpy_function(abs, [x], x.dtype)
tf.compat.v1.py_func(abs, [x], x.dtype)
tf.print(x)
tf.strings.as_string(x)
tf.image.crop_and_resize(x, [[0.0, 0.0, 1.0, 1.0]], [0], (3, 3))
tf.image.combined_non_max_suppression(tf.tile(x[:, :, :1], [1, 1, 1, 4]), x[..., 0], 2, 2)
tf.image.extract_glimpse(x, (2, 2), tf.zeros((2, 2)))
tf.compat.v1.image.resize_bicubic(x, (3, 3))
tf.compat.v1.image.resize_area(x, (3, 3))
tf.nn.max_pool_with_argmax(x, 2, 2, "SAME")
tf.nn.fractional_max_pool(x, [1, 1.4, 1.4, 1])
tf.nn.fractional_avg_pool(x, [1, 1.4, 1.4, 1])
tf.nn.dilation2d(x, tf.ones((2, 2, 1)), [1] * 4, "SAME", "NHWC", [1] * 4)
tf.nn.erosion2d(x, tf.ones((2, 2, 1)), [1] * 4, "SAME", "NHWC", [1] * 4)
tf.nn.nce_loss(x[0, ..., 0], tf.zeros(4), labels[:, :1], x[:, 0, :, 0], 2, 4)
tf.nn.sampled_softmax_loss(x[0, ..., 0], tf.zeros(4), labels[:, :1], x[:, 0, :, 0], 2, 4)
tf.histogram_fixed_width(x, [0.0, 1.0])
tf.unique_with_counts(x[0, 0, :, 0])
tf.math.segment_sum(x, [0, 0])
tf.math.segment_mean(x, [0, 0])
tf.math.segment_max(x, [0, 0])
tf.sparse.sparse_dense_matmul(tf.sparse.eye(4), x[0, ..., 0])
tf.linalg.eig(x[..., 0])
tf.linalg.eigvals(x[..., 0])
tf.linalg.sqrtm(x[..., 0])
tf.random.gamma([2], abs(x))
tf.random.poisson([2], abs(x))
tf.sets.intersection(labels, labels)
tf.image.resize(x, (3, 3), "bilinear")
tf.image.resize(x, (3, 3), "nearest")
tf.image.resize(x, (3, 3), "bicubic")
tf.image.resize(x, (3, 3), "area")
tf.image.resize(x, (3, 3), "lanczos3")
tf.image.resize(x, (3, 3), antialias=True)
tf.ragged.stack([x[0, 0], x[1, 0, :2]]).to_tensor()
tf.boolean_mask(x, x > 0)
tf.unique(x[0, 0, :, 0])
tf.math.bincount(labels)
tf.linalg.svd(x[..., 0])
tf.image.extract_patches(x, [1, 2, 2, 1], [1] * 4, [1] * 4, "VALID")
tf.image.non_max_suppression(x[0, ..., 0], x[0, 0, :, 0], 2)
tf.signal.stft(x[0, 0, :, 0], 2, 1)
""".strip().splitlines()
BODY = """
    from unittest import mock
    def loss(y_true, x):
        labels = tf.cast(y_true, "int32")
        parts = tf.nest.flatten({call}, expand_composites=True)
        # An op whose values are not used is pruned before XLA sees it.
        sizes = [tf.math.count_nonzero(p == p) for p in parts if isinstance(p, tf.Tensor)]
        return tf.reduce_mean(x) + tf.cast(sum(sizes), "float32")
    model = keras.Sequential([keras.Input((4, 4, 1)), keras.layers.Softmax(axis=2)])
    gpu = tf.config.PhysicalDevice("/physical_device:GPU:0", "GPU")
    with mock.patch.object(tf.config, "list_physical_devices", lambda *kind: [gpu]):
        model.compile("sgd", loss)
    see("loss", model.test_on_batch(wave(2, 4, 4, 1), np.array([[1, 2], [2, 1]])))
"""


def probes(release):
    for call in CALLS if release.name == "2.15" else ():
        yield Probe("Model.compile", f"with {call}", BODY.format(call=call), compiled=True)
