"""contrib's losses and training ops, and Estimator's modes."""

# mypy: allow-untyped-defs, allow-untyped-calls

import functools

import tensorflow as tf
import tensorflow.compat.v1 as tf1


class ModeKeys:
    """`tf.estimator.ModeKeys`, which model code reads even where no Estimator runs it."""

    TRAIN, EVAL, PREDICT, INFER = "train", "eval", "infer", "infer"


def batch_and_drop_remainder(batch_size):
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def sequence_loss(
    logits,
    targets,
    weights,
    average_across_timesteps=True,
    average_across_batch=True,
    sum_over_timesteps=False,
    sum_over_batch=False,
    softmax_loss_function=None,
    name=None,
):
    """`seq2seq.sequence_loss`. An average divides by the weights, a sum by how many are not 0."""
    if (average_across_timesteps and sum_over_timesteps) or (
        average_across_batch and sum_over_batch
    ):
        raise ValueError("an axis can be averaged or summed, but not both")
    loss_of = softmax_loss_function or tf.nn.sparse_softmax_cross_entropy_with_logits
    with tf1.name_scope(name, "sequence_loss"):
        shape = tf.shape(logits)
        losses = loss_of(
            labels=tf.reshape(targets, [-1]), logits=tf.reshape(logits, [-1, shape[2]])
        )
        losses = tf.reshape(losses * tf.reshape(weights, [-1]), shape[:2])
        if average_across_batch or average_across_timesteps:
            reduced, shares = (average_across_batch, average_across_timesteps), weights
        elif sum_over_batch or sum_over_timesteps:
            reduced = sum_over_batch, sum_over_timesteps
            shares = tf.cast(tf.not_equal(weights, 0), losses.dtype)
        else:
            return losses
        axes = [axis for axis in (0, 1) if reduced[axis]]
        return tf.math.divide_no_nan(tf.reduce_sum(losses, axes), tf.reduce_sum(shares, axes))


def sequence_loss_by_example(
    logits, targets, weights, average_across_timesteps=True, softmax_loss_function=None, name=None
):
    """`legacy_seq2seq.sequence_loss_by_example`, on lists with one tensor for each step."""
    with tf1.name_scope(name, "sequence_loss_by_example"):
        losses = []
        for scores, labels, weight in zip(logits, targets, weights, strict=True):
            if softmax_loss_function is None:
                loss = tf.nn.sparse_softmax_cross_entropy_with_logits(
                    tf.reshape(labels, [-1]), scores
                )
            else:
                loss = softmax_loss_function(labels=labels, logits=scores)
            losses.append(loss * weight)
        total = tf.add_n(losses)
        return total / (tf.add_n(weights) + 1e-12) if average_across_timesteps else total


def sequence_loss_of_lists(
    logits,
    targets,
    weights,
    average_across_timesteps=True,
    average_across_batch=True,
    softmax_loss_function=None,
    name=None,
):
    """`legacy_seq2seq.sequence_loss`, on lists with one tensor for each step."""
    with tf1.name_scope(name, "sequence_loss"):
        losses = sequence_loss_by_example(
            logits, targets, weights, average_across_timesteps, softmax_loss_function
        )
        total = tf.reduce_sum(losses)
        return (
            total / tf.cast(tf.shape(targets[0])[0], total.dtype) if average_across_batch else total
        )


def slim_softmax_cross_entropy(logits, onehot_labels, weights=1.0, label_smoothing=0, scope=None):
    """`slim.losses.softmax_cross_entropy`, which takes the logits first."""
    return tf1.losses.softmax_cross_entropy(onehot_labels, logits, weights, label_smoothing, scope)


def slim_sparse_softmax_cross_entropy(logits, labels, weights=1.0, scope=None):
    """`slim.losses.sparse_softmax_cross_entropy`, which takes the logits first."""
    return tf1.losses.sparse_softmax_cross_entropy(labels, logits, weights, scope)


def map_gradient(function, gradient):
    """Apply a function to the values of a gradient, which may be sparse or missing."""
    if isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(function(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else function(gradient)


def clip_gradient_norms(gradients_to_variables, max_norm):
    """Clip each gradient by its own norm."""
    clip = functools.partial(tf.clip_by_norm, clip_norm=max_norm)
    return [(map_gradient(clip, gradient), weight) for gradient, weight in gradients_to_variables]


def scale_gradients(pairs, multipliers, name_of):
    """Multiply the gradients of the variables that are listed, as themselves or by name."""
    factors = {
        key if isinstance(key, str) else name_of(key): factor for key, factor in multipliers.items()
    }
    scaled = []
    for gradient, weight in pairs:
        if name_of(weight) in factors:
            factor = tf.cast(factors[name_of(weight)], weight.dtype.base_dtype)
            gradient = map_gradient(functools.partial(tf.multiply, factor), gradient)
        scaled.append((gradient, weight))
    return scaled


def multiply_gradients(grads_and_vars, gradient_multipliers):
    return scale_gradients(grads_and_vars, gradient_multipliers, lambda weight: weight.op.name)


def after_updates(loss, update_ops):
    """The loss, once these ops have run, or else all of `UPDATE_OPS`."""
    if update_ops is None:
        update_ops = tf1.get_collection(tf1.GraphKeys.UPDATE_OPS)
    with tf.control_dependencies(list(update_ops)):
        return tf.identity(loss)


def create_train_op(
    total_loss,
    optimizer,
    global_step=0,
    update_ops=None,
    variables_to_train=None,
    clip_gradient_norm=0,
    summarize_gradients=False,
    gate_gradients=1,
    aggregation_method=None,
    colocate_gradients_with_ops=False,
    gradient_multipliers=None,
    check_numerics=True,
):
    """`slim.learning.create_train_op`: a tensor that takes one step and gives the loss."""
    if isinstance(global_step, int):  # 0 stands for the graph's own, and None for no counter.
        global_step = tf1.train.get_or_create_global_step()
    total_loss = after_updates(total_loss, update_ops)
    pairs = optimizer.compute_gradients(
        total_loss,
        tf1.trainable_variables() if variables_to_train is None else variables_to_train,
        gate_gradients=gate_gradients,
        aggregation_method=aggregation_method,
        colocate_gradients_with_ops=colocate_gradients_with_ops,
    )
    if gradient_multipliers:
        pairs = multiply_gradients(pairs, gradient_multipliers)
    if clip_gradient_norm > 0:
        pairs = clip_gradient_norms(pairs, clip_gradient_norm)
    with tf1.name_scope("summarize_grads"):
        for gradient, weight in pairs if summarize_gradients else []:
            values = gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient
            if values is not None:
                tf1.summary.histogram(f"{weight.op.name}_gradient", values)
                tf1.summary.scalar(f"{weight.op.name}_gradient_norm", tf.norm(values))
    step = optimizer.apply_gradients(pairs, global_step=global_step)
    with tf1.name_scope("train_op"):
        if check_numerics:
            total_loss = tf.debugging.check_numerics(total_loss, "LossTensor is inf or nan")
        train_op = after_updates(total_loss, [step])
    tf1.add_to_collection(tf1.GraphKeys.TRAIN_OP, train_op)
    return train_op


def optimizer_from(optimizer, rate):
    """An optimizer, given itself, its name, its class or a function that makes it."""
    if isinstance(optimizer, tf1.train.Optimizer):
        return optimizer
    if optimizer == "Momentum":
        return tf1.train.MomentumOptimizer(rate, momentum=0.9)
    if isinstance(optimizer, str):
        kind = "GradientDescent" if optimizer == "SGD" else optimizer
        return getattr(tf1.train, f"{kind}Optimizer")(rate)
    if isinstance(optimizer, type):
        return optimizer(learning_rate=rate)
    return optimizer() if rate is None else optimizer(rate)


def optimize_loss(
    loss,
    global_step,
    learning_rate,
    optimizer,
    *,
    gradient_multipliers=None,
    clip_gradients=None,
    learning_rate_decay_fn=None,
    update_ops=None,
    variables=None,
    name=None,
    summaries=None,
    colocate_gradients_with_ops=False,
    increment_global_step=True,
):
    """`contrib.layers.optimize_loss`: a tensor that takes one step and gives the loss."""
    global_step = tf1.train.get_global_step() if global_step is None else global_step
    wanted = (
        {"loss", "learning_rate", "global_gradient_norm"} if summaries is None else set(summaries)
    )

    def summarize_norm(tag, pairs):
        if wanted & {"global_gradient_norm", "gradient_norm"}:
            tf1.summary.scalar(f"global_norm/{tag}", tf.linalg.global_norm([g for g, _ in pairs]))

    with tf1.variable_scope(name, "OptimizeLoss"):
        loss, rate = after_updates(loss, update_ops), learning_rate
        if isinstance(rate, float):
            start = tf1.constant_initializer(rate)
            rate = tf1.get_variable("learning_rate", [], initializer=start, trainable=False)
        if rate is not None and learning_rate_decay_fn is not None:
            rate = learning_rate_decay_fn(rate, global_step)
            if "learning_rate" in wanted:
                tf1.summary.scalar("learning_rate", rate)
        optimizer = optimizer_from(optimizer, rate)
        pairs = optimizer.compute_gradients(
            loss,
            tf1.trainable_variables() if variables is None else variables,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
        )
        pairs = scale_gradients(pairs, gradient_multipliers or {}, lambda weight: weight.name)
        summarize_norm("gradient_norm", pairs)
        if callable(clip_gradients):
            pairs = clip_gradients(pairs)
        elif clip_gradients is not None:
            clipped, _ = tf.clip_by_global_norm([g for g, _ in pairs], clip_gradients)
            pairs = list(zip(clipped, [weight for _, weight in pairs], strict=True))
        if "loss" in wanted:
            tf1.summary.scalar("loss", loss)
        for gradient, weight in pairs:
            values = gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient
            tag = weight.name.replace(":", "_")
            if values is not None and "gradients" in wanted:
                tf1.summary.histogram(f"gradients/{tag}", values)
            if values is not None and "gradient_norm" in wanted:
                tf1.summary.scalar(f"gradient_norm/{tag}", tf.linalg.global_norm([values]))
        if clip_gradients is not None:
            summarize_norm("clipped_gradient_norm", pairs)
        counter = global_step if increment_global_step else None
        return after_updates(loss, [optimizer.apply_gradients(pairs, counter, name="train")])


def in_graph_mode():
    return not tf.executing_eagerly()
