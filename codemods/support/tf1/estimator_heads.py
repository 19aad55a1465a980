"""The heads of TensorFlow 1's canned Estimators, as model functions borrowed them."""

# mypy: allow-untyped-defs, allow-untyped-calls

import tensorflow as tf
import tensorflow.compat.v1 as tf1

from codemods.support.tf1.contrib_training import ModeKeys
from codemods.support.tf1.estimators_canned import ClassHead, RegressionHead


class Head:
    def __init__(self, kind):
        self.kind, self.logits_dimension = kind, kind.units

    def create_estimator_spec(
        self,
        features,
        mode,
        logits,
        labels=None,
        optimizer=None,
        train_op_fn=None,
        regularization_losses=None,
    ):
        def train(loss):
            if optimizer is None:
                return train_op_fn(loss + penalty)
            return optimizer.minimize(loss + penalty, tf1.train.get_global_step())

        penalty = tf.add_n(regularization_losses or [0.0])
        with tf1.name_scope("head"):
            spec = self.kind.spec(features, labels, mode, logits, train)
            if mode == ModeKeys.PREDICT or not regularization_losses:
                return spec
            if mode == ModeKeys.EVAL:
                spec.eval_metric_ops["regularization_loss"] = tf1.metrics.mean(penalty)
            return spec._replace(loss=spec.loss + penalty)


def class_head(n_classes, weight_column=None, label_vocabulary=None, loss_reduction=None):
    return Head(ClassHead(n_classes, label_vocabulary, weight_column, loss_reduction, 1))


def binary_head(weight_column=None, *, label_vocabulary=None, loss_reduction=None):
    return class_head(2, weight_column, label_vocabulary, loss_reduction)


def regression_head(weight_column=None, label_dimension=1, loss_reduction=None):
    return Head(RegressionHead(label_dimension, weight_column, loss_reduction, 1))
