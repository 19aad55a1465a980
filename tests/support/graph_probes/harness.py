"""Builds a probe in a fresh graph, and records all that a program could see of it."""

import itertools
import zlib

import numpy as np
import tensorflow as tf

PROBES = {}
VARIABLE_COLLECTIONS = ("variables", "trainable_variables", "model_variables", "local_variables")


def probe(*cases, **grid):
    """Register a function for each case, at each point of the grid."""

    def register(build):
        points = itertools.product(*([(key, v) for v in values] for key, values in grid.items()))
        for case, point in itertools.product(cases or [{}], points):
            number = sum(known is build for known, _ in PROBES.values())
            PROBES[f"{build.__name__}-{number}"] = build, {**case, **dict(point)}
        return build

    return register


def numbers(shape, seed):
    return np.random.RandomState(zlib.crc32(seed.encode())).uniform(-1, 1, shape)


def data(*shape, dtype=np.float32, known=False):
    """Fixed inputs, whose batch size the graph does not know unless asked."""
    value = (numbers(shape, str(shape)) * 2 + 0.5).astype(dtype)
    return tf.placeholder_with_default(value, shape if known else (None, *shape[1:]))


def flag(value):
    """True and False stand for themselves, and "true" and "false" for tensors."""
    return tf.placeholder_with_default(value == "true", []) if isinstance(value, str) else value


def plain(value):
    return np.asarray(value, np.float64).ravel().tolist()


def observe(build, options):
    """A probe returns tensors, or a dict with any of `outputs`, `facts` and `train`."""
    with tf.Graph().as_default():
        made = build(**options)
        made = made if isinstance(made, dict) else {"outputs": made}
        outputs = tf.nest.flatten(made.get("outputs", []))
        losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
        updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
        seen = {
            "facts": made.get("facts"),
            "shapes": [output.shape.as_list() for output in outputs],
            "variables": [f"{v.name} {v.shape} {v.dtype.name}" for v in tf.global_variables()],
            "penalized": [
                loss.name.partition("/Regularizer")[0].partition("/Activity")[0] for loss in losses
            ],
            "updates": [update.name.rpartition("/")[0].partition("/cond")[0] for update in updates],
        }
        for key in VARIABLE_COLLECTIONS:
            seen[key] = [v.name for v in tf.get_collection(key)]
        # batch_norm fills a program's own collection in another order.
        seen["kept"] = sorted(v.name for v in tf.get_collection("kept"))
        if outputs:
            seen.update(run(outputs, losses, updates, made.get("train")))
        return seen


def run(outputs, losses, updates, train):
    variables = [v for v in tf.global_variables() if v.dtype.is_floating]
    if train is None and outputs and tf.trainable_variables():
        # Each output is its own gradient, as under a loss of half the sum of squares.
        terms, weights = outputs + losses, tf.trainable_variables()
        gradients = tf.gradients(terms, weights, grad_ys=terms)
        # No weight may move while another's gradient reads it, or 1.15 differs from itself.
        gated = iter(tf.tuple(gradients))
        train = tf.train.GradientDescentOptimizer(0.01).apply_gradients(
            [(next(gated), weight) for weight in weights]
        )
    config = tf.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    # An optimizer's sums of squares cannot start negative.
    state = ("OptimizeLoss", "Adam", "Adagrad", "_power")
    loaded = [v for v in variables if not any(word in v.name for word in state)]
    start = {
        v.initial_value: 0.5 * numbers(v.shape.as_list(), v.name) + ("variance" in v.name)
        for v in loaded
    }
    # Only what is known without running counts, since random numbers differ without a seed.
    fixed = [
        plain(tf.make_ndarray(op.get_attr("value"))) if op.type == "Const" else None
        for op in (v.initial_value.op for v in loaded)
    ]
    with tf.Session(config=config) as session:
        session.run(tf.global_variables_initializer(), start)
        computed, penalties = session.run([outputs, losses])
        session.run(updates)
        session.run([] if train is None else train)
        return {
            "initial": fixed,
            "outputs": list(map(plain, computed)),
            "penalties": list(map(plain, penalties)),
            "trained": list(map(plain, session.run(tf.global_variables()))),
        }
