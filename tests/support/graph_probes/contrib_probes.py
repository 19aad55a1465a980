"""contrib.layers, slim, HParams, and contrib's losses and training ops."""

import contextlib
import functools
import io

import tensorflow as tf
from harness import data, flag, probe
from tensorflow.contrib.layers.python.layers import utils
from tensorflow.contrib.training import HParams

slim = tf.contrib.slim
L2 = slim.l2_regularizer(0.3)
WEIGHT_OPTIONS = (
    {"activation_fn": None, "biases_initializer": None, "scope": "mine", "trainable": False},
    {
        "weights_regularizer": L2,
        "biases_regularizer": L2,
        "weights_initializer": tf.ones_initializer(),
        "variables_collections": {"biases": ["kept"]},
    },
    {
        "normalizer_fn": slim.batch_norm,
        "normalizer_params": {"decay": 0.5},
        "variables_collections": ["kept"],
    },
)


def image(rank=2):
    return data(2, *(5, 4, 3)[:rank], 2)


def collected(outputs):
    return {"outputs": outputs, "facts": list(utils.convert_collection_to_dict("ends"))}


@probe(*WEIGHT_OPTIONS)
def with_weights(**options):
    layers = [
        lambda **given: slim.fully_connected(data(3, 2), 3, **given),
        lambda **given: slim.fully_connected(image(1), 3, **given),
        lambda **given: slim.conv1d(image(1), 3, 2, **given),
        lambda **given: slim.conv2d(image(), 3, [3, 2], **given),
        lambda **given: slim.conv3d(image(3), 3, 2, **given),
        lambda **given: slim.convolution(image(), 3, 2, 2, "VALID", **given),
        lambda **given: slim.conv2d(image(), 3, 2, rate=2, **given),
        lambda **given: slim.conv2d_transpose(image(), 3, 3, 2, **given),
        lambda **given: slim.conv3d_transpose(image(3), 3, 2, padding="VALID", **given),
        lambda **given: slim.separable_conv2d(image(), 3, 2, 2, stride=2, **given),
        lambda **given: slim.separable_conv2d(image(), None, 2, 2, rate=2, **given),
        lambda **given: slim.separable_conv2d(image(), None, 2, stride=2, **given),
    ]
    outputs = []
    for index, layer in enumerate(layers):
        with tf.variable_scope(f"at{index}"):
            outputs.append(layer(outputs_collections="ends", **options))
    return collected(outputs)


@probe(reuse=[True, tf.AUTO_REUSE])
def slim_sharing(reuse):
    first = slim.conv2d(
        slim.conv2d(image(), 2, 1, normalizer_fn=tf.layers.batch_normalization),
        2,
        1,
        weights_regularizer=L2,
        scope="shared",
    )
    second = slim.conv2d(first, 2, 1, weights_regularizer=L2, scope="shared", reuse=reuse)
    with tf.variable_scope(tf.get_variable_scope(), reuse=reuse):
        return slim.conv2d(second, 2, 1, biases_initializer=None, scope="Conv")


@probe(
    {"scale": True, "param_regularizers": {"gamma": L2}, "variables_collections": ["kept"]},
    {
        "updates_collections": None,
        "scale": True,
        "epsilon": 1e-5,
        "param_regularizers": {"beta": L2},
    },
    {"trainable": False, "center": False, "activation_fn": tf.nn.relu},
    shape=[(3, 2), (2, 3, 2), (2, 2, 3, 2)],
    is_training=[True],
)
@probe(
    {"shape": (2, 3, 2)},
    {"shape": (3, 2), "updates_collections": None},
    is_training=[False, "true", "false"],
)
def batch_norm(shape, is_training, **options):
    return slim.batch_norm(data(*shape), 0.6, is_training=flag(is_training), **options)


@probe(
    {"shape": (3, 2)},
    {"shape": (2, 2, 3, 2), "updates_collections": None},
    {"shape": (3, 2), "updates_collections": ["mine"]},
    fused=[False, True],
)
def batch_norm_fusing(shape, **options):
    starts = {"gamma": tf.constant_initializer(2.0), "moving_mean": tf.ones_initializer()}
    outputs = slim.batch_norm(data(*shape), 0.6, scale=True, param_initializers=starts, **options)
    return {"outputs": outputs, "train": tf.get_collection("mine") or None}


@probe(
    {"variables_collections": {"gamma": ["kept"]}},
    {"center": False, "scope": "mine", "trainable": False},
    {"scale": False, "activation_fn": tf.nn.relu, "trainable": False},
)
def other_norms(**options):
    layers = [
        functools.partial(slim.layer_norm, image()),
        functools.partial(slim.layer_norm, image(), begin_norm_axis=-1),
        functools.partial(slim.layer_norm, image(), begin_norm_axis=2, begin_params_axis=1),
        functools.partial(slim.instance_norm, image()),
        functools.partial(slim.instance_norm, image(), data_format="NCHW"),
        functools.partial(slim.group_norm, data(2, 3, 2, 4), 2),
        functools.partial(slim.group_norm, data(2, 4, 2, 3), 2, 1, (-2, -1)),
    ]
    outputs = []
    for index, layer in enumerate(layers):
        with tf.variable_scope(f"at{index}"):
            outputs.append(layer(outputs_collections="ends", **options))
    return collected(outputs)


@probe({}, {"stride": 1, "padding": "SAME", "scope": "mine"})
def slim_pooling(**options):
    with slim.arg_scope([slim.max_pool2d, slim.avg_pool3d], outputs_collections="ends"):
        flat = [slim.max_pool2d(image(), 3, **options), slim.avg_pool2d(image(), [3, 2], **options)]
        deep = [slim.max_pool3d(image(3), 3, **options), slim.avg_pool3d(image(3), 2, **options)]
    return collected(flat + deep)


@probe(is_training=[True, False, "true"])
def slim_dropout(is_training):
    return slim.dropout(data(6, 4), 0.7, is_training=flag(is_training), seed=3)


@probe()
def small_layers():
    ids = tf.constant([[0, 2], [1, 1]])
    return collected(
        [
            slim.flatten(image(), "ends"),
            slim.softmax(image()),
            slim.one_hot_encoding(ids, 3, outputs_collections="ends"),
            slim.unit_norm(image(), 1),
            slim.bias_add(image(), tf.nn.relu, regularizer=L2),
            slim.embed_sequence(ids, 3, 2, regularizer=L2),
            slim.embed_sequence(ids, scope="EmbedSequence", reuse=True),
            slim.linear(data(3, 2), 2),
            slim.relu(data(3, 2), 2),
            slim.relu6(data(3, 2) * 20, 2),
            utils.collect_named_outputs("ends", "alias/", image()),
        ]
    )


@probe({}, {"scope": "mine"})
def chains(**options):
    with tf.variable_scope("repeated"):
        net = slim.repeat(image(), 2, slim.conv2d, 2, [2, 2], **options)
    with tf.variable_scope("partial"):
        net = slim.repeat(net, 2, functools.partial(slim.separable_conv2d, rate=1), 2, 2, **options)
    with tf.variable_scope("stacked"):
        net = slim.stack(net, slim.conv2d, [(2, 1), (3, [2, 2])], activation_fn=None, **options)
    return slim.stack(slim.flatten(net), slim.fully_connected, [3, 2], **options)


@slim.add_arg_scope
def shifted(inputs, by=0.0):
    return inputs + by


@probe()
def arg_scopes():
    with slim.arg_scope(
        [slim.conv2d, slim.fully_connected], activation_fn=tf.tanh, weights_regularizer=L2
    ):
        with slim.arg_scope([slim.conv2d], padding="VALID", activation_fn=None):
            bare = slim.conv2d(image(), 2, 2)
            with slim.arg_scope([shifted], by=2.0) as kept:
                inner = shifted(bare), slim.conv1d(image(1), 2, 2)
        outer = shifted(slim.conv2d(image(), 2, 2, weights_regularizer=None))
    with slim.arg_scope(kept), slim.arg_scope([slim.model_variable], device="/cpu:0"):
        again = shifted(slim.conv2d(image(), 2, 2), by=3.0)
        facts = [
            len(slim.current_arg_scope()),
            slim.has_arg_scope(shifted),
            slim.has_arg_scope(len),
        ]
    return {
        "outputs": [inner, outer, again],
        "facts": [facts, [v.device for v in tf.global_variables()]],
    }


@probe()
def variable_helpers():
    with tf.variable_scope("a") as scope:
        slim.conv2d(image(), 2, 2, normalizer_fn=slim.batch_norm)
        slim.add_model_variable(slim.variable("own", [2], tf.float32, regularizer=L2))
    with tf.variable_scope("ab"):
        slim.model_variable("weights", [1], collections=["kept"], trainable=False)
        slim.local_variable([1.0], name="local")
    found = [
        slim.get_variables(scope),
        slim.get_variables("a/", "mean"),
        slim.get_model_variables(suffix="weights"),
        slim.get_local_variables("ab"),
        slim.get_trainable_variables("a"),
        slim.get_variables_by_name("weights"),
        slim.get_variables_by_suffix("ta", "a"),
        [slim.get_unique_variable("a/own")],
        slim.get_variables_to_restore(),
        slim.get_variables_to_restore(["ab", "a/Conv"], ["a/Conv/BatchNorm/m"]),
        slim.filter_variables(tf.global_variables(), ["Conv"], ["moving"]),
        slim.filter_variables(tf.global_variables(), ["Conv", "ab"], reg_search=False),
    ]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        sizes = slim.model_analyzer.analyze_vars(tf.trainable_variables(), print_info=True)
    return {"facts": [[[v.name for v in group] for group in found], sizes, printed.getvalue()]}


@probe()
def restoring():
    saved = tf.get_variable("saved", initializer=[1.0, 2.0])
    with tf.Session() as session:
        session.run(saved.initializer)
        path = tf.train.Saver().save(session, "./restoring")
    other = tf.get_variable("other", [2])
    with tf.Session() as session:
        slim.assign_from_checkpoint_fn(path, [saved, other], ignore_missing_vars=True)(session)
        slim.assign_from_checkpoint_fn(path, {"saved": other})(session)
        nothing = slim.assign_from_checkpoint_fn(path, [other], True)
        return {"facts": [session.run(saved + other).tolist(), nothing]}


@probe(shape=[[], [3], [2, 3], [2, 2, 3, 4]], uniform=[True, False])
def initializers(shape, uniform):
    scaled = [
        slim.variance_scaling_initializer(1.5, mode, uniform, 2)
        for mode in ("FAN_IN", "FAN_OUT", "FAN_AVG")
    ]
    usual = slim.xavier_initializer(uniform, 1), slim.variance_scaling_initializer(seed=3)
    return [each(shape) for each in [*scaled, *usual, slim.xavier_initializer_conv2d(seed=4)]]


@probe()
def regularizers():
    kinds = [
        slim.l1_regularizer(0.2),
        slim.l2_regularizer(tf.constant(0.2), "mine"),
        slim.l2_regularizer(0.0),
        slim.l1_l2_regularizer(0.1, 0.3),
        slim.l1_l2_regularizer(0.0),
        slim.sum_regularizer([L2, None, slim.l1_regularizer(0.0)]),
    ]
    weights = [tf.get_variable(f"w{i}", [2, 2], regularizer=kind) for i, kind in enumerate(kinds)]
    tf.add_to_collection(tf.GraphKeys.WEIGHTS, weights[0])
    return slim.apply_regularization(L2, weights), slim.apply_regularization(L2), L2(weights[1])


def attempt(action):
    try:
        return repr(action())
    except (KeyError, ValueError) as error:
        return type(error).__name__


@probe()
def hparams():
    def fresh():
        return HParams(rate=0.1, size=2, on=True, name="a", sizes=[1, 2], free=None)

    texts = ["", "rate=1,size=3", "on=false, name=b c", "on=2", "sizes=[3, 4]", "size=1.5", "x=1"]
    texts += ["size=1,size=2", "sizes=3", "size=[3]", "sizes[0]=3", "=3", "name=", "on=no"]
    values = [3, 1.5, True, "x", [3], [1.5], None]
    facts = [attempt(lambda t=text: fresh().parse(t)) for text in texts]
    for key in ["rate", "size", "on", "name", "sizes", "free", "unknown"]:
        facts += [
            attempt(lambda k=key, v=value: fresh().override_from_dict({k: v})) for value in values
        ]
        facts.append(attempt(lambda k=key: fresh().add_hparam(k, 1)))
    settings = fresh().parse_json('{"size": 5}').set_from_map({"rate": 2})
    settings.del_hparam("name")
    settings.set_hparam("on", False)
    facts += [
        settings.to_json(sort_keys=True),
        str(settings),
        "name" in settings,
        settings.values(),
    ]
    return {"facts": [*facts, settings.get("size", 1), settings.get("gone", 1), settings.size]}


@probe()
def modes_and_batches():
    modes, old = tf.estimator.ModeKeys, tf.contrib.learn.ModeKeys
    batches = tf.data.Dataset.range(5).apply(tf.contrib.data.batch_and_drop_remainder(2))
    first = batches.make_one_shot_iterator().get_next()
    return {"outputs": first, "facts": [modes.TRAIN, modes.EVAL, modes.PREDICT, old.INFER]}


def scores(*shape):
    return tf.get_variable("scale", shape[-1:]) * data(*shape, known=True)


@probe(
    {},
    {"average_across_batch": False},
    {"average_across_timesteps": False},
    *(
        {
            "average_across_batch": False,
            "average_across_timesteps": False,
            "sum_over_batch": batch,
            "sum_over_timesteps": time,
        }
        for batch in (False, True)
        for time in (False, True)
    ),
    {"average_across_batch": False, "sum_over_batch": True},
    {"softmax_loss_function": lambda labels, logits: logits[:, 0] * tf.cast(labels, tf.float32)},
)
def sequence_loss(**options):
    targets, weights = tf.constant([[0, 1, 2], [3, 1, 0]]), tf.constant([[1, 0.5, 0], [2, 1, 0.0]])
    return tf.contrib.seq2seq.sequence_loss(scores(2, 3, 4), targets, weights, **options)


@probe(
    {},
    {"average_across_timesteps": False},
    {"softmax_loss_function": lambda labels, logits: logits[:, 0]},
)
def legacy_sequence_loss(**options):
    targets, weights = tf.constant([[0, 1, 2], [3, 1, 0]]), tf.constant([[1, 0.5, 0], [2, 1, 0.0]])
    lists = [tf.unstack(each) for each in (scores(2, 3, 4), targets, weights)]
    return [
        tf.contrib.legacy_seq2seq.sequence_loss_by_example(*lists, **options),
        tf.contrib.legacy_seq2seq.sequence_loss(*lists, **options),
        tf.contrib.legacy_seq2seq.sequence_loss(*lists, average_across_batch=False, **options),
    ]


@probe(weights=[0.0, 0.4, [1.0, 0.0, 2.0]])
def slim_losses(weights):
    logits, labels = scores(3, 4), tf.constant([0, 3, 1])
    dense = slim.losses.softmax_cross_entropy(logits, tf.one_hot(labels, 4), weights, 0.1)
    sparse = slim.losses.sparse_softmax_cross_entropy(logits, labels, weights)
    slim.losses.add_loss(tf.reduce_sum(logits))
    return dense, sparse, slim.losses.get_total_loss(), slim.losses.get_losses()


def small_loss():
    net = slim.embed_sequence(tf.constant([0, 2, 2]), 3, 2)
    return tf.reduce_sum(tf.sin(slim.fully_connected(net, 2, normalizer_fn=slim.batch_norm)))


@probe(
    {},
    {"clip_gradient_norm": 0.01, "summarize_gradients": True},
    {"global_step": None, "update_ops": []},
    {"gradient_multipliers": {"EmbedSequence/embeddings": 3.0, "fully_connected/weights": 0.5}},
)
def create_train_op(**options):
    loss, optimizer = small_loss(), tf.train.GradientDescentOptimizer(0.1)
    train = slim.learning.create_train_op(loss, optimizer, **options)
    summaries = [summary.op.name for summary in tf.get_collection(tf.GraphKeys.SUMMARIES)]
    facts = [len(tf.get_collection("train_op")), summaries]
    return {"outputs": loss, "train": train, "facts": facts}


@probe()
def gradient_helpers():
    pairs = tf.train.GradientDescentOptimizer(0.1).compute_gradients(small_loss())
    pairs = slim.learning.multiply_gradients(pairs, {pairs[1][1]: 2.0})
    return [tf.convert_to_tensor(g) for g, _ in slim.learning.clip_gradient_norms(pairs, 0.5)]


@probe(
    *({"optimizer": name} for name in ("SGD", "Adam", "Adagrad", "Momentum", "RMSProp", "Ftrl")),
    {"optimizer": tf.train.AdagradOptimizer, "clip_gradients": 0.01, "update_ops": []},
    {
        "optimizer": lambda rate: tf.train.MomentumOptimizer(rate, 0.5),
        "increment_global_step": False,
    },
    {"optimizer": "SGD", "gradient_multipliers": {"fully_connected/weights:0": 3.0}},
    {"optimizer": "SGD", "learning_rate_decay_fn": lambda rate, step: rate / 2},
    {
        "optimizer": "SGD",
        "summaries": ["gradients", "gradient_norm"],
        "clip_gradients": lambda pairs: pairs[:2],
    },
)
def optimize_loss(**options):
    loss = small_loss()
    train = slim.optimize_loss(loss, slim.get_or_create_global_step(), 0.1, **options)
    summaries = [summary.op.name for summary in tf.get_collection(tf.GraphKeys.SUMMARIES)]
    return {"outputs": loss, "train": train, "facts": summaries}


@probe(
    make=[
        lambda opt: tf.contrib.opt.AdamWOptimizer(0.1, 0.05),
        lambda opt: tf.contrib.opt.MomentumWOptimizer(0.1, 0.05, 0.9),
        lambda opt: tf.contrib.opt.extend_with_decoupled_weight_decay(opt)(0.1, learning_rate=0.2),
    ],
    is_partial=[False, True],
)
def decoupled_decay(make, is_partial):
    table, bias = tf.get_variable("table", [3, 2]), tf.get_variable("bias", [2])
    loss = tf.reduce_sum(tf.square(tf.gather(table, [0, 2, 0]) + bias))
    optimizer = make(tf.train.AdagradOptimizer)
    gradients = optimizer.compute_gradients(loss)
    train = optimizer.apply_gradients(gradients, decay_var_list=[bias] if is_partial else None)
    return {"outputs": loss, "train": train}
