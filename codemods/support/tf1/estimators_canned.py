"""The linear and DNN Estimators, with the names of their variables.

With `version=2` they are TensorFlow 2's, which averaged the losses and had Keras's optimizers.
"""

# mypy: allow-untyped-defs, allow-untyped-calls

import tensorflow as tf
import tensorflow.compat.v1 as tf1

from codemods.support.tf1.contrib_training import ModeKeys
from codemods.support.tf1.estimator_exports import (
    ClassificationOutput,
    PredictOutput,
    RegressionOutput,
)
from codemods.support.tf1.estimators import Estimator, EstimatorSpec
from codemods.support.tf1.graph_layers import batch_normalization, dense


class RegressionHead:
    """A head turns logits into predictions, losses and metrics."""

    def __init__(self, units, weight_column, reduction, version):
        self.units, self.weight_column, self.version = units, weight_column, version
        self.reduction = reduction or ("weighted_sum" if version == 1 else "sum_over_batch_size")
        if self.reduction.startswith("sum"):
            self.reduction = f"weighted_{self.reduction}"

    def predictions(self, logits):
        return {"predictions": logits}

    def outputs(self, predictions):
        value = RegressionOutput(predictions["predictions"])
        return {"serving_default": value, "regression": value}

    def targets(self, labels):
        return tf.reshape(tf.cast(labels, tf.float32), [-1, self.units])

    def losses(self, targets, logits):
        return tf.math.squared_difference(logits, targets)

    def metrics(self, targets, predictions, weights):
        return {
            "label/mean": tf1.metrics.mean(targets, weights),
            "prediction/mean": tf1.metrics.mean(predictions["predictions"], weights),
        }

    def spec(self, features, labels, mode, logits, train):
        predictions, weights = self.predictions(logits), 1.0
        if mode == ModeKeys.PREDICT:
            outputs = {**self.outputs(predictions), "predict": PredictOutput(predictions)}
            return EstimatorSpec(mode, predictions, export_outputs=outputs)
        if column := self.weight_column:
            column = tf.feature_column.numeric_column(column) if isinstance(column, str) else column
            weights = tf1.feature_column.input_layer(features, [column])
        targets = self.targets(labels)
        losses = self.losses(targets, logits)
        loss = tf1.losses.compute_weighted_loss(losses, weights, reduction=self.reduction)
        if mode == ModeKeys.TRAIN:
            step = tf.group(train(loss), tf1.get_collection(tf1.GraphKeys.UPDATE_OPS))
            return EstimatorSpec(mode, predictions, loss, step)
        metrics = self.metrics(targets, predictions, weights)
        metrics["average_loss"] = tf1.metrics.mean(losses, weights)
        return EstimatorSpec(mode, predictions, loss, eval_metric_ops=metrics)


class ClassHead(RegressionHead):
    """Two classes share one logit."""

    def __init__(self, n_classes, vocabulary, weight_column, reduction, version):
        super().__init__(1 if n_classes == 2 else n_classes, weight_column, reduction, version)
        self.vocabulary = vocabulary and list(vocabulary)
        self.names = self.vocabulary or [str(number) for number in range(n_classes)]

    def predictions(self, logits):
        scores = tf.concat([tf.zeros_like(logits), logits], -1) if self.units == 1 else logits
        chosen, rows = tf.argmax(scores, -1)[:, None], [tf.shape(logits)[0], 1]
        return {
            "logits": logits,
            **({"logistic": tf.sigmoid(logits)} if self.units == 1 else {}),
            "probabilities": tf.nn.softmax(scores),
            "class_ids": chosen,
            "classes": tf.gather(self.names, chosen),
            "all_class_ids": tf.tile([tf.range(len(self.names))], rows),
            "all_classes": tf.tile([self.names], rows),
        }

    def outputs(self, predictions):
        scores = ClassificationOutput(predictions["probabilities"], predictions["all_classes"])
        outputs = {"serving_default": scores, "classification": scores}
        if self.units > 1:
            return outputs
        return {**outputs, "regression": RegressionOutput(predictions["logistic"])}

    def targets(self, labels):
        labels = tf.reshape(labels, [-1, 1])
        if self.vocabulary:
            ids = tf.range(len(self.vocabulary))
            words = tf.lookup.KeyValueTensorInitializer(self.vocabulary, ids)
            labels = tf1.lookup.StaticHashTable(words, -1).lookup(labels)
        labels = tf.cast(labels, tf.float32 if self.units == 1 else tf.int64)
        is_class = tf.reduce_all((labels >= 0) & (labels <= len(self.names) - 1))
        with tf.control_dependencies([tf.Assert(is_class, ["a label is no class:", labels])]):
            return tf.identity(labels)

    def losses(self, targets, logits):
        if self.units == 1:
            return tf.nn.sigmoid_cross_entropy_with_logits(targets, logits)
        return tf.nn.sparse_softmax_cross_entropy_with_logits(targets[:, 0], logits)[:, None]

    def metrics(self, targets, predictions, weights):
        chosen = predictions["class_ids"]
        metrics = {"accuracy": tf1.metrics.accuracy(targets, chosen, weights)}
        if self.units > 1:
            return metrics
        chances, share = predictions["logistic"], tf1.metrics.mean(targets, weights)
        summing = "trapezoidal" if self.version == 1 else "careful_interpolation"
        return {
            **metrics,
            "precision": tf1.metrics.precision(targets, chosen, weights),
            "recall": tf1.metrics.recall(targets, chosen, weights),
            "prediction/mean": tf1.metrics.mean(chances, weights),
            "label/mean": share,
            "accuracy_baseline": tuple(tf.maximum(part, 1 - part) for part in share),
            "auc": tf1.metrics.auc(targets, chances, weights),
            "auc_precision_recall": tf1.metrics.auc(
                targets, chances, weights, curve="PR", summation_method=summing
            ),
        }


def canned_optimizer(optimizer, rate):
    if isinstance(optimizer, str):
        kind = "GradientDescent" if optimizer == "SGD" else optimizer
        return getattr(tf1.train, f"{kind}Optimizer")(rate)
    return optimizer() if callable(optimizer) else optimizer


def dnn_part(columns, sizes, activation, dropout, batch_norm, optimizer, rate):
    """A part is the scope of its variables, what gives its logits, and its optimizer's options."""

    def logits(features, units, is_training):
        with tf1.variable_scope("input_from_feature_columns"):
            x = tf1.feature_column.input_layer(features, columns)
        for number, size in enumerate(sizes):
            x = dense(x, size, activation, name=f"hiddenlayer_{number}")
            x = tf.nn.dropout(x, dropout) if dropout and is_training else x
            if batch_norm:
                name = f"hiddenlayer_{number}/batchnorm_{number}"
                x = batch_normalization(x, momentum=0.999, training=is_training, name=name)
        return dense(x, units, name="logits")

    return columns and ("dnn", logits, optimizer, rate)


def linear_part(columns, combiner, optimizer, rate):
    def logits(features, units, is_training):
        return tf1.feature_column.linear_model(features, columns, units, combiner)

    return columns and ("linear", logits, optimizer, rate)


def saver_as_keras(optimizers, config):
    """Keeps the slots under the names that Keras's optimizers gave them."""
    names = {variable.ref(): variable.op.name for variable in tf1.global_variables()}
    for optimizer in optimizers:
        for kind in optimizer.get_slot_names():
            for weight in tf1.trainable_variables():
                if (slot := optimizer.get_slot(weight, kind)) is not None:
                    last = "accumulator" if kind == "accum" else kind
                    names[slot.ref()] = f"training/{optimizer.get_name()}/{weight.op.name}/{last}"
    return tf1.train.Saver(
        {name: reference.deref() for reference, name in names.items()},
        max_to_keep=config.keep_checkpoint_max,
        keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
        save_relative_paths=True,
    )


def canned_model_fn(head, *parts):
    """Adds up the logits of the parts, each of which has an optimizer of its own."""
    present = [part for part in parts if part]
    # The checkpoints of TensorFlow 1 hold each variable as the single slice of a partitioned one.
    partitioner = tf1.min_max_variable_partitioner(1) if head.version == 1 else None

    def model_fn(features, labels, mode, config):
        def train(loss):
            made = {scope: canned_optimizer(*options) for scope, _, *options in present}
            steps = [made[s].minimize(loss, var_list=tf1.trainable_variables(s)) for s in made]
            if head.version == 2:
                tf1.add_to_collection(tf1.GraphKeys.SAVERS, saver_as_keras(made.values(), config))
            with tf.control_dependencies(steps):
                return tf1.train.get_global_step().assign_add(1)

        def finish():
            with tf1.name_scope("head"):
                return head.spec(features, labels, mode, tf.add_n(logits), train)

        logits = []
        for scope, logits_of, _, _ in present:
            with tf1.variable_scope(scope, partitioner=partitioner):
                logits.append(logits_of(features, head.units, mode == ModeKeys.TRAIN))
                if len(parts) == 1:
                    return finish()  # The scope shows in the names of the optimizer's slots.
        return finish()

    return model_fn


class DNNClassifier(Estimator):
    def __init__(
        self,
        hidden_units,
        feature_columns,
        model_dir=None,
        n_classes=2,
        weight_column=None,
        label_vocabulary=None,
        optimizer="Adagrad",
        activation_fn=tf.nn.relu,
        dropout=None,
        input_layer_partitioner=None,
        config=None,
        warm_start_from=None,
        loss_reduction=None,
        batch_norm=False,
        *,
        version=1,
    ):
        head = ClassHead(n_classes, label_vocabulary, weight_column, loss_reduction, version)
        layers = hidden_units, activation_fn, dropout, batch_norm
        rate = 0.05 if version == 1 else 0.01 if optimizer == "SGD" else 0.001
        parts = [dnn_part(feature_columns, *layers, optimizer, rate)]
        super().__init__(canned_model_fn(head, *parts), model_dir, config, None, warm_start_from)


class DNNRegressor(Estimator):
    def __init__(
        self,
        hidden_units,
        feature_columns,
        model_dir=None,
        label_dimension=1,
        weight_column=None,
        optimizer="Adagrad",
        activation_fn=tf.nn.relu,
        dropout=None,
        input_layer_partitioner=None,
        config=None,
        warm_start_from=None,
        loss_reduction=None,
        batch_norm=False,
        *,
        version=1,
    ):
        head = RegressionHead(label_dimension, weight_column, loss_reduction, version)
        layers = hidden_units, activation_fn, dropout, batch_norm
        rate = 0.05 if version == 1 else 0.01 if optimizer == "SGD" else 0.001
        parts = [dnn_part(feature_columns, *layers, optimizer, rate)]
        super().__init__(canned_model_fn(head, *parts), model_dir, config, None, warm_start_from)


class LinearClassifier(Estimator):
    def __init__(
        self,
        feature_columns,
        model_dir=None,
        n_classes=2,
        weight_column=None,
        label_vocabulary=None,
        optimizer="Ftrl",
        config=None,
        partitioner=None,
        warm_start_from=None,
        loss_reduction=None,
        sparse_combiner="sum",
        *,
        version=1,
    ):
        head = ClassHead(n_classes, label_vocabulary, weight_column, loss_reduction, version)
        parts = [linear_part(feature_columns, sparse_combiner, optimizer, 0.2)]
        super().__init__(canned_model_fn(head, *parts), model_dir, config, None, warm_start_from)


class LinearRegressor(Estimator):
    def __init__(
        self,
        feature_columns,
        model_dir=None,
        label_dimension=1,
        weight_column=None,
        optimizer="Ftrl",
        config=None,
        partitioner=None,
        warm_start_from=None,
        loss_reduction=None,
        sparse_combiner="sum",
        *,
        version=1,
    ):
        head = RegressionHead(label_dimension, weight_column, loss_reduction, version)
        parts = [linear_part(feature_columns, sparse_combiner, optimizer, 0.2)]
        super().__init__(canned_model_fn(head, *parts), model_dir, config, None, warm_start_from)


class DNNLinearCombinedClassifier(Estimator):
    def __init__(
        self,
        model_dir=None,
        linear_feature_columns=None,
        linear_optimizer="Ftrl",
        dnn_feature_columns=None,
        dnn_optimizer="Adagrad",
        dnn_hidden_units=None,
        dnn_activation_fn=tf.nn.relu,
        dnn_dropout=None,
        n_classes=2,
        weight_column=None,
        label_vocabulary=None,
        input_layer_partitioner=None,
        config=None,
        warm_start_from=None,
        loss_reduction=None,
        batch_norm=False,
        linear_sparse_combiner="sum",
        *,
        version=1,
    ):
        head = ClassHead(n_classes, label_vocabulary, weight_column, loss_reduction, version)
        layers = dnn_hidden_units, dnn_activation_fn, dnn_dropout, batch_norm
        parts = [
            dnn_part(dnn_feature_columns, *layers, dnn_optimizer, 0.001),
            linear_part(linear_feature_columns, linear_sparse_combiner, linear_optimizer, 0.005),
        ]
        super().__init__(canned_model_fn(head, *parts), model_dir, config, None, warm_start_from)


class DNNLinearCombinedRegressor(Estimator):
    def __init__(
        self,
        model_dir=None,
        linear_feature_columns=None,
        linear_optimizer="Ftrl",
        dnn_feature_columns=None,
        dnn_optimizer="Adagrad",
        dnn_hidden_units=None,
        dnn_activation_fn=tf.nn.relu,
        dnn_dropout=None,
        label_dimension=1,
        weight_column=None,
        input_layer_partitioner=None,
        config=None,
        warm_start_from=None,
        loss_reduction=None,
        batch_norm=False,
        linear_sparse_combiner="sum",
        *,
        version=1,
    ):
        head = RegressionHead(label_dimension, weight_column, loss_reduction, version)
        layers = dnn_hidden_units, dnn_activation_fn, dnn_dropout, batch_norm
        parts = [
            dnn_part(dnn_feature_columns, *layers, dnn_optimizer, 0.001),
            linear_part(linear_feature_columns, linear_sparse_combiner, linear_optimizer, 0.005),
        ]
        super().__init__(canned_model_fn(head, *parts), model_dir, config, None, warm_start_from)
