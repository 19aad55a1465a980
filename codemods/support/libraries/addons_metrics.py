"""The metrics of TensorFlow Addons, with their arguments and their names in the logs."""

from typing import Any

import keras
import tensorflow as tf

from codemods.support.libraries.addons_losses import labels_like


@keras.saving.register_keras_serializable("tf_legacy")
class FBetaScore(keras.metrics.FBetaScore):
    """Takes `num_classes` first, and flat labels for a single class."""

    def __init__(
        self,
        num_classes: int,
        average: str | None = None,
        beta: float = 1.0,
        threshold: float | None = None,
        name: str = "fbeta_score",
        dtype: Any = None,
    ) -> None:
        super().__init__(average, beta, threshold, name, dtype)
        self.num_classes = num_classes

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        super().update_state(labels_like(y_true, y_pred), y_pred, sample_weight)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_classes": self.num_classes}


@keras.saving.register_keras_serializable("tf_legacy")
class F1Score(FBetaScore):
    def __init__(
        self,
        num_classes: int,
        average: str | None = None,
        threshold: float | None = None,
        name: str = "f1_score",
        dtype: Any = None,
    ) -> None:
        super().__init__(num_classes, average, 1.0, threshold, name, dtype)

    def get_config(self) -> dict[str, Any]:
        return {key: value for key, value in super().get_config().items() if key != "beta"}


@keras.saving.register_keras_serializable("tf_legacy")
class RSquare(keras.metrics.R2Score):
    def __init__(
        self,
        name: str = "r_square",
        dtype: Any = None,
        multioutput: str = "uniform_average",
        num_regressors: int = 0,
        y_shape: Any = None,
    ) -> None:
        aggregations = {"raw_values": None, "variance_weighted": "variance_weighted_average"}
        super().__init__(aggregations.get(multioutput, multioutput), num_regressors, name, dtype)
        self.multioutput = multioutput

    def get_config(self) -> dict[str, Any]:
        config = {**super().get_config(), "multioutput": self.multioutput}
        return {key: value for key, value in config.items() if key != "class_aggregation"}


class ConfusionMetric(keras.metrics.Metric):
    """Counts each pair of a true and a predicted class."""

    def __init__(self, num_classes: int, name: str, dtype: Any) -> None:
        super().__init__(dtype=dtype, name=name)
        self.num_classes = num_classes
        self.conf_mtx = self.add_variable((num_classes, num_classes), "zeros", name="conf_mtx")

    def count(self, true: Any, predicted: Any, sample_weight: Any) -> None:
        true, predicted = (tf.reshape(tf.cast(x, tf.int64), [-1]) for x in (true, predicted))
        weights = None if sample_weight is None else tf.reshape(sample_weight, [-1])
        counts = tf.math.confusion_matrix(true, predicted, self.num_classes, weights, self.dtype)
        self.conf_mtx.assign_add(counts)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_classes": self.num_classes}


@keras.saving.register_keras_serializable("tf_legacy")
class CohenKappa(ConfusionMetric):
    def __init__(
        self,
        num_classes: int,
        name: str = "cohen_kappa",
        weightage: str | None = None,
        sparse_labels: bool = False,
        regression: bool = False,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_classes, name, dtype)
        self.weightage, self.sparse_labels, self.regression = weightage, sparse_labels, regression

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        y_pred = tf.cast(y_pred, tf.float32)
        if self.num_classes == 2:
            y_pred = y_pred > 0.5
        else:
            y_true = y_true if self.sparse_labels else tf.argmax(y_true, axis=1)
            if y_pred.shape.rank > 1:
                y_pred = tf.round(abs(y_pred)) if self.regression else tf.argmax(y_pred, axis=-1)
        self.count(y_true, y_pred, sample_weight)

    def result(self) -> Any:
        classes = tf.range(self.num_classes, dtype=self.dtype)
        gaps = abs(classes - classes[:, None])
        costs = {None: tf.sign(gaps), "linear": gaps, "quadratic": gaps**2}[self.weightage]
        seen = self.conf_mtx / tf.reduce_sum(self.conf_mtx)
        by_chance = tf.reduce_sum(costs * tf.reduce_sum(seen, 0) * tf.reduce_sum(seen, 1)[:, None])
        kappa = 1 - tf.reduce_sum(costs * seen) / by_chance
        return tf.where(tf.math.is_nan(by_chance), tf.zeros_like(kappa), kappa)

    def get_config(self) -> dict[str, Any]:
        keys = ("weightage", "sparse_labels", "regression")
        return {**super().get_config(), **{key: getattr(self, key) for key in keys}}


@keras.saving.register_keras_serializable("tf_legacy")
class MatthewsCorrelationCoefficient(ConfusionMetric):
    def __init__(
        self, num_classes: int, name: str = "MatthewsCorrelationCoefficient", dtype: Any = None
    ) -> None:
        super().__init__(num_classes, name, dtype)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        y_true = labels_like(y_true, y_pred)
        self.count(tf.argmax(y_true, axis=1), tf.argmax(y_pred, axis=1), sample_weight)

    def result(self) -> Any:
        true, predicted = tf.reduce_sum(self.conf_mtx, 1), tf.reduce_sum(self.conf_mtx, 0)
        total = tf.reduce_sum(true)
        covariance = tf.linalg.trace(self.conf_mtx) * total - tf.reduce_sum(true * predicted)
        spreads = [total**2 - tf.reduce_sum(counts**2) for counts in (true, predicted)]
        return tf.math.divide_no_nan(covariance, tf.sqrt(spreads[0] * spreads[1]))
