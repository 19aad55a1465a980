"""The losses and metrics of contrib, which take the predictions before the labels."""

# mypy: allow-untyped-defs, allow-untyped-calls

import tensorflow as tf
import tensorflow.compat.v1 as tf1


def slim_loss(loss, predictions, labels, weights, **options):
    """contrib lined the weights up with the first axes, and `tf.losses` wants all of them."""
    weights, rank = tf.convert_to_tensor(weights), tf.convert_to_tensor(predictions).shape.rank
    if weights.shape.rank > rank:
        weights = tf.squeeze(weights, -1)
    if weights.shape.rank:
        weights = weights[(..., *[None] * (rank - weights.shape.rank))]
    return loss(labels, predictions, weights, **options)


def slim_mean_squared_error(predictions, labels=None, weights=1.0, scope=None):
    return slim_loss(tf1.losses.mean_squared_error, predictions, labels, weights, scope=scope)


def slim_absolute_difference(predictions, labels=None, weights=1.0, scope=None):
    return slim_loss(tf1.losses.absolute_difference, predictions, labels, weights, scope=scope)


def slim_log_loss(predictions, labels=None, weights=1.0, epsilon=1e-7, scope=None):
    loss = tf1.losses.log_loss
    return slim_loss(loss, predictions, labels, weights, epsilon=epsilon, scope=scope)


def slim_sigmoid_cross_entropy(
    logits, multi_class_labels, weights=1.0, label_smoothing=0, scope=None
):
    loss, options = tf1.losses.sigmoid_cross_entropy, {"label_smoothing": label_smoothing}
    return slim_loss(loss, logits, multi_class_labels, weights, scope=scope, **options)


def batch_accuracy(predictions, labels, weights=None, name=None):
    """`contrib.metrics.accuracy`, which keeps no totals."""
    right = tf.cast(tf.equal(predictions, labels), tf.float32)
    shares = tf.ones_like(right) * (1.0 if weights is None else weights)
    return tf.divide(tf.reduce_sum(right * shares), tf.reduce_sum(shares), name)


def streaming_auc(
    predictions,
    labels,
    weights=None,
    num_thresholds=200,
    metrics_collections=None,
    updates_collections=None,
    curve="ROC",
    name=None,
):
    kept_in = metrics_collections, updates_collections
    return tf1.metrics.auc(labels, predictions, weights, num_thresholds, *kept_in, curve, name)


def streaming_mean_iou(
    predictions,
    labels,
    num_classes,
    weights=None,
    metrics_collections=None,
    updates_collections=None,
    name=None,
):
    kept_in = metrics_collections, updates_collections
    return tf1.metrics.mean_iou(labels, predictions, num_classes, weights, *kept_in, name)


def predictions_first(metric):
    def streaming(predictions, labels, *args, **kwargs):
        return metric(labels, predictions, *args, **kwargs)

    return streaming


streaming_accuracy = predictions_first(tf1.metrics.accuracy)


streaming_precision = predictions_first(tf1.metrics.precision)


streaming_recall = predictions_first(tf1.metrics.recall)


streaming_mean_absolute_error = predictions_first(tf1.metrics.mean_absolute_error)


streaming_mean_squared_error = predictions_first(tf1.metrics.mean_squared_error)


streaming_root_mean_squared_error = predictions_first(tf1.metrics.root_mean_squared_error)


def aggregate_metric_map(names_to_tuples):
    """The values and the update ops of these metrics, as two dicts."""
    return tuple({name: pair[part] for name, pair in names_to_tuples.items()} for part in (0, 1))


def streaming_concat(values, axis=0, *, name=None):
    """All the batches so far, and the op that adds one and gives their size."""
    shape = values.shape.as_list()
    shape[axis] = 0
    kept_in = [tf1.GraphKeys.LOCAL_VARIABLES, tf1.GraphKeys.METRIC_VARIABLES]
    with tf1.variable_scope(name, "streaming_concat"):
        options = {"use_resource": True, "shape": [size or None for size in shape]}
        start = tf.zeros(shape, values.dtype)
        seen = tf1.Variable(start, trainable=False, collections=kept_in, **options)
        return seen.read_value(), tf.shape(seen.assign(tf.concat([seen, values], axis)))[axis]


def streaming_pearson_correlation(predictions, labels, weights=None, *, name=None):
    def flat(tensor):
        return tf.reshape(tf.cast(tensor, tf.float64), [-1])

    def correlation(totals):
        count, x, y, xx, xy, yy = tf.unstack(totals)
        spread = tf.sqrt((count * xx - x * x) * (count * yy - y * y))
        return tf.cast((count * xy - x * y) / spread, tf.float32)

    kept_in = [tf1.GraphKeys.LOCAL_VARIABLES, tf1.GraphKeys.METRIC_VARIABLES]
    with tf1.variable_scope(name, "pearson_r"):
        x, y, shares = flat(predictions), flat(labels), 1.0 if weights is None else weights
        shares, like = tf.cast(shares, tf.float64), tf.convert_to_tensor(labels)
        if shares.shape.rank and like.shape.rank and shares.shape.rank == like.shape.rank:
            shares = tf.broadcast_to(shares, tf.shape(like))
        terms = flat(shares) * tf.stack([tf.ones_like(x), x, y, x * x, x * y, y * y])
        zeros = tf.zeros([6], tf.float64)
        totals = tf1.Variable(zeros, trainable=False, collections=kept_in, use_resource=True)
        return correlation(totals), correlation(totals.assign_add(tf.reduce_sum(terms, 1)))
