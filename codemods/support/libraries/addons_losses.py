"""The losses of TensorFlow Addons."""

from typing import Any

import keras
import tensorflow as tf


def labels_like(y_true: Any, y_pred: Any) -> Any:
    """The labels in the predictions' dtype, and as a column if those are one."""
    y_pred = tf.convert_to_tensor(y_pred)
    y_true = tf.cast(y_true, y_pred.dtype)
    is_column = y_true.shape.rank == 1 and y_pred.shape.rank == 2 and y_pred.shape[1] == 1
    return y_true[:, None] if is_column else y_true


@keras.saving.register_keras_serializable("tf_legacy")
def sigmoid_focal_crossentropy(
    y_true: Any, y_pred: Any, alpha: Any = 0.25, gamma: Any = 2.0, from_logits: bool = False
) -> Any:
    """Sums over the classes, where the focal loss of Keras takes their mean."""
    y_true = labels_like(y_true, y_pred)
    loss = keras.ops.binary_crossentropy(y_true, y_pred, from_logits)
    chance = tf.sigmoid(y_pred) if from_logits else y_pred
    if alpha:
        loss *= y_true * alpha + (1 - y_true) * (1 - alpha)
    if gamma:
        loss *= (1 - y_true * chance - (1 - y_true) * (1 - chance)) ** gamma
    return tf.reduce_sum(loss, axis=-1)


@keras.saving.register_keras_serializable("tf_legacy")
def contrastive_loss(y_true: Any, y_pred: Any, margin: Any = 1.0) -> Any:
    y_true = labels_like(y_true, y_pred)
    return y_true * tf.square(y_pred) + (1 - y_true) * tf.nn.relu(margin - y_pred) ** 2


@keras.saving.register_keras_serializable("tf_legacy")
def pinball_loss(y_true: Any, y_pred: Any, tau: Any = 0.5) -> Any:
    error = labels_like(y_true, y_pred) - y_pred
    tau = tf.cast(tau, error.dtype)
    return tf.reduce_mean(tf.maximum(tau * error, (tau - 1) * error), axis=-1)


def triplet_parts(labels: Any, embeddings: Any, metric: Any) -> tuple[Any, Any, Any]:
    """The distance of each pair of samples, and masks of the positive and the negative pairs."""
    embeddings, labels = tf.cast(embeddings, tf.float32), tf.reshape(labels, [-1, 1])
    others = 1 - tf.eye(tf.shape(labels)[0])
    if callable(metric):
        distances = metric(embeddings)
    elif metric == "angular":
        units = tf.math.l2_normalize(embeddings, axis=1)
        distances = tf.nn.relu(1 - tf.matmul(units, units, transpose_b=True))
    else:
        lengths = tf.reduce_sum(embeddings**2, axis=1, keepdims=True)
        products = tf.matmul(embeddings, embeddings, transpose_b=True)
        distances = tf.nn.relu(lengths + tf.transpose(lengths) - 2 * products) * others
        if {"L2": True, "squared-L2": False}[metric]:
            # The root has no gradient at 0.
            is_zero = tf.cast(distances <= 0, tf.float32)
            distances = tf.sqrt(distances + is_zero * 1e-16) * (1 - is_zero)
    same = tf.cast(labels == tf.transpose(labels), tf.float32)
    return distances, same * others, 1 - same


def masked_maximum(values: Any, mask: Any) -> Any:
    """Along the last axis. Where the mask leaves nothing, it is the least of all."""
    least = tf.reduce_min(values, axis=-1, keepdims=True)
    return tf.reduce_max((values - least) * mask, axis=-1) + least[..., 0]


@keras.saving.register_keras_serializable("tf_legacy")
def triplet_semihard_loss(
    y_true: Any, y_pred: Any, margin: Any = 1.0, distance_metric: Any = "L2"
) -> Any:
    """Sets each positive against the nearest negative beyond it, or else the farthest."""
    distances, positives, negatives = triplet_parts(y_true, y_pred, distance_metric)
    beyond = negatives[:, None] * tf.cast(distances[:, None] > distances[..., None], tf.float32)
    nearest = -masked_maximum(-distances[:, None], beyond)
    farthest = masked_maximum(distances, negatives)[:, None]
    rivals = tf.where(tf.reduce_sum(beyond, axis=-1) > 0, nearest, farthest)
    losses = tf.nn.relu(margin + distances - rivals) * positives
    return tf.reduce_sum(losses) / tf.reduce_sum(positives)


@keras.saving.register_keras_serializable("tf_legacy")
def triplet_hard_loss(
    y_true: Any, y_pred: Any, margin: Any = 1.0, soft: bool = False, distance_metric: Any = "L2"
) -> Any:
    """Sets each sample's farthest positive against its nearest negative."""
    distances, positives, negatives = triplet_parts(y_true, y_pred, distance_metric)
    gaps = masked_maximum(distances, positives) + masked_maximum(-distances, negatives)
    return tf.reduce_mean(tf.nn.softplus(gaps) if soft else tf.nn.relu(gaps + margin))


class AddonsLoss(keras.losses.Loss):
    """A function of the labels and predictions, with its options."""

    def __init__(self, function: Any, reduction: Any, name: str | None, **options: Any) -> None:
        reduction = "sum_over_batch_size" if reduction == "auto" else reduction
        super().__init__(name=name, reduction=reduction)
        self.function, self.options = function, options

    def call(self, y_true: Any, y_pred: Any) -> Any:
        return self.function(y_true, y_pred, **self.options)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self.options}


@keras.saving.register_keras_serializable("tf_legacy")
class SigmoidFocalCrossEntropy(AddonsLoss):
    """By default there is one loss for each sample, so training follows their sum."""

    def __init__(
        self,
        from_logits: bool = False,
        alpha: Any = 0.25,
        gamma: Any = 2.0,
        reduction: Any = "none",
        name: str = "sigmoid_focal_crossentropy",
    ) -> None:
        options = {"from_logits": from_logits, "alpha": alpha, "gamma": gamma}
        super().__init__(sigmoid_focal_crossentropy, reduction, name, **options)


@keras.saving.register_keras_serializable("tf_legacy")
class ContrastiveLoss(AddonsLoss):
    def __init__(
        self, margin: Any = 1.0, reduction: Any = "auto", name: str = "contrastive_loss"
    ) -> None:
        super().__init__(contrastive_loss, reduction, name, margin=margin)


@keras.saving.register_keras_serializable("tf_legacy")
class PinballLoss(AddonsLoss):
    def __init__(self, tau: Any = 0.5, reduction: Any = "auto", name: str = "pinball_loss") -> None:
        super().__init__(pinball_loss, reduction, name, tau=tau)


@keras.saving.register_keras_serializable("tf_legacy")
class TripletSemiHardLoss(AddonsLoss):
    def __init__(
        self, margin: Any = 1.0, distance_metric: Any = "L2", name: Any = None, **ignored: Any
    ) -> None:
        options = {"margin": margin, "distance_metric": distance_metric}
        super().__init__(triplet_semihard_loss, "none", name, **options)


@keras.saving.register_keras_serializable("tf_legacy")
class TripletHardLoss(AddonsLoss):
    def __init__(
        self,
        margin: Any = 1.0,
        soft: bool = False,
        distance_metric: Any = "L2",
        name: Any = None,
        **ignored: Any,
    ) -> None:
        options = {"margin": margin, "soft": soft, "distance_metric": distance_metric}
        super().__init__(triplet_hard_loss, "none", name, **options)
