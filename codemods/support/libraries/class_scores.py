"""The streaming scores of the tf_metrics package, over the classes in `pos_indices`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import tensorflow as tf
import tensorflow.compat.v1 as tf1


def class_score(score, labels, predictions, num_classes, pos_indices, weights, average):
    """The value and the update op of a function of the precision and the recall."""

    def of(counts):
        classes = list(range(num_classes) if pos_indices is None else pos_indices)
        sums = tf.linalg.diag_part(counts), tf.reduce_sum(counts, 0), tf.reduce_sum(counts, 1)
        parts = [tf.cast(tf.gather(part, classes), tf.float32) for part in sums]
        right, predicted, true = map(tf.reduce_sum, parts) if average == "micro" else parts
        scores = score(tf.math.divide_no_nan(right, predicted), tf.math.divide_no_nan(right, true))
        if average == "weighted":
            return tf.math.divide_no_nan(tf.reduce_sum(scores * true), tf.reduce_sum(true))
        return tf.reduce_mean(scores)

    groups = [tf1.GraphKeys.LOCAL_VARIABLES, tf1.GraphKeys.METRIC_VARIABLES]
    zeros = tf.zeros([num_classes, num_classes], tf.float64)
    totals = tf1.Variable(zeros, trainable=False, collections=groups, name="total_confusion_matrix")
    flat = [None if x is None else tf.reshape(x, [-1]) for x in (labels, predictions, weights)]
    counts = tf.math.confusion_matrix(flat[0], flat[1], num_classes, flat[2], tf.float64)
    return of(totals), of(totals.assign_add(counts))


def class_precision(
    labels, predictions, num_classes, pos_indices=None, weights=None, average="micro"
):
    options = num_classes, pos_indices, weights, average
    return class_score(lambda precision, recall: precision, labels, predictions, *options)


def class_recall(labels, predictions, num_classes, pos_indices=None, weights=None, average="micro"):
    options = num_classes, pos_indices, weights, average
    return class_score(lambda precision, recall: recall, labels, predictions, *options)


def class_fbeta(
    labels, predictions, num_classes, pos_indices=None, weights=None, average="micro", beta=1
):
    def score(precision, recall):
        product = (1 + beta**2) * precision * recall
        return tf.math.divide_no_nan(product, beta**2 * precision + recall)

    return class_score(score, labels, predictions, num_classes, pos_indices, weights, average)


class_f1 = class_fbeta
