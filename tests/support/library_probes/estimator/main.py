"""Estimators. The test runs this on 1.15, and migrated on today's.

Each starts from a `model_dir` in START. The first run, on 1.15, writes those. PROBES is a
pattern for the labels of those to run.
"""

import functools
import json
import os
import re
import shutil
import traceback

import numpy as np
import pandas as pd
import tensorflow as tf
from tensorflow.python.estimator.canned import head as heads

RESULTS, START = {}, os.environ["START"]
ONE = {"batch_size": 1}
MODES, columns = tf.estimator.ModeKeys, tf.feature_column
export = tf.estimator.export
stops = tf.estimator.experimental
random = np.random.RandomState(0)
FEATURES = {
    "x": random.randn(10, 3).astype("float32"),
    "word": np.array(list("abcabzabca")),
    "weight": random.rand(10).astype("float32"),
}
VALUES, CLASSES = random.randn(10).astype("float32"), np.arange(10) % 3


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(plain, value))
    array = np.asarray(value)
    return (array.astype(str) if array.dtype.kind in "OSU" else array.astype(float)).tolist()


def probe(*cases):
    def run(function):
        for number, case in enumerate(cases or [None]):
            label = f"{function.__name__}-{number}"
            if not re.match(os.environ["PROBES"], label):
                continue
            try:
                RESULTS[label] = plain(function(label, case))
            except Exception:
                RESULTS[label] = traceback.format_exc()[-1500:]

    return run


def inputs(labels=VALUES, epochs=1):
    return tf.estimator.inputs.numpy_input_fn(FEATURES, labels, 4, epochs, shuffle=False)


def dataset(params=None):
    rows = tf.data.Dataset.from_tensor_slices((FEATURES, VALUES))
    return rows.batch((params or {}).get("batch_size", 4))


def resumed(label, make, input_fn):
    start = os.path.join(START, label)
    if not os.path.exists(start):
        make(start).train(input_fn, steps=1)
    return make(shutil.copytree(start, label))


def variables(estimator):
    return {name: estimator.get_variable_value(name) for name in estimator.get_variable_names()}


def model_fn(features, labels, mode, params):
    x = tf.layers.batch_normalization(features["x"], training=mode == MODES.TRAIN)
    start = tf.constant_initializer(params.get("start", 0.2))
    y = tf.layers.dense(x, 1, kernel_initializer=start)[:, 0]
    if mode == MODES.PREDICT:
        outputs = {
            "serving_default": tf.estimator.export.PredictOutput({"y": y}),
            "regress": tf.estimator.export.RegressionOutput(y),
            "classify": tf.estimator.export.ClassificationOutput(y[:, None]),
        }
        return tf.estimator.EstimatorSpec(mode, {"y": y, "x": x}, export_outputs=outputs)
    loss, step = tf.losses.mean_squared_error(labels, y), tf.train.get_global_step()
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train = tf.train.AdamOptimizer(params.get("rate", 0.1)).minimize(loss, step)
    metrics = {"error": tf.metrics.mean_absolute_error(labels, y)}
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train, eval_metric_ops=metrics)


class Steps(tf.estimator.SessionRunHook):
    def __init__(self):
        self.count = 0

    def after_run(self, run_context, run_values):
        self.count += 1


@probe()
def model_function(label, _):
    made, hook = resumed(label, lambda d: tf.estimator.Estimator(model_fn, d), dataset), Steps()
    made.train(dataset, [hook]).train(inputs(epochs=None), [hook], max_steps=6)
    made.train(dataset, [hook], max_steps=6).train(inputs(epochs=2), [hook], steps=4)
    return (
        [hook.count, variables(made), os.path.basename(made.latest_checkpoint())],
        [
            made.evaluate(dataset),
            made.evaluate(functools.partial(dataset, params=ONE), 1, name="short"),
        ],
        list(made.predict(inputs(None), ["y"])),
        list(made.predict(dataset, yield_single_examples=False)),
    )


@probe(lambda path: path, lambda path: tf.estimator.WarmStartSettings(path, ".*bias.*"))
def warm_start(label, settings):
    source = settings(os.path.join(START, "model_function-0"))
    made = tf.estimator.Estimator(model_fn, label, params={"start": 1.0}, warm_start_from=source)
    return made.evaluate(dataset), variables(made.train(dataset, steps=1))


def served(folder, feed):
    return tf.contrib.predictor.from_saved_model(folder)(feed)


def raw_receiver():
    x = tf.placeholder(tf.float32, [None, 3])
    return tf.estimator.export.ServingInputReceiver({"x": x * 2}, {"rows": x})


@probe()
def exports(label, _):
    made = tf.estimator.Estimator(model_fn, label).train(dataset)
    raw = export.build_raw_serving_input_receiver_fn({"x": tf.placeholder(tf.float32, [None, 3])})
    parsing = export.build_parsing_serving_input_receiver_fn(
        {"x": tf.FixedLenFeature([3], tf.float32)}
    )
    row = tf.train.Feature(float_list=tf.train.FloatList(value=[1, 2, 3]))
    example = tf.train.Example(features=tf.train.Features(feature={"x": row})).SerializeToString()
    folder = made.export_saved_model("parsing", parsing)
    lone = export.TensorServingInputReceiver(*[tf.placeholder(tf.float32)] * 2)
    return (
        served(made.export_savedmodel("raw", raw), {"x": FEATURES["x"]}),
        served(folder, {"examples": [example]}),
        tf.contrib.predictor.from_saved_model(folder, "regress")({"inputs": [example]}),
        tf.contrib.predictor.from_saved_model(folder, "classify")({"inputs": [example]}),
        list(lone.receiver_tensors),
    )


class Evaluations(tf.estimator.Exporter):
    name, seen = "evaluations", ()

    def export(self, estimator, export_path, checkpoint_path, eval_result, is_the_final_export):
        self.seen += ((eval_result, is_the_final_export),)


@probe()
def train_and_evaluate(label, _):
    config = tf.estimator.RunConfig(label, save_checkpoints_steps=3, keep_checkpoint_max=2)
    made, evaluations = tf.estimator.Estimator(model_fn, config=config), Evaluations()
    exporters = [
        tf.estimator.FinalExporter("final", raw_receiver),
        tf.estimator.LatestExporter("latest", raw_receiver, exports_to_keep=1),
        tf.estimator.BestExporter("best", raw_receiver, event_file_pattern=None),
        evaluations,
    ]
    training = tf.estimator.TrainSpec(inputs(epochs=None), 5)
    evaluation = tf.estimator.EvalSpec(dataset, exporters=exporters, throttle_secs=0)
    metrics, folders = tf.estimator.train_and_evaluate(made, training, evaluation)
    return (
        [metrics, evaluations.seen, served(folders[0], {"rows": FEATURES["x"]})],
        [len(os.listdir(f"{label}/export/{name}")) for name in ("final", "latest", "best")],
        sorted(name for name in os.listdir(label) if name.endswith(".index")),
    )


EVERY_STEP = {"run_every_secs": None, "run_every_steps": 1}


@probe()
def early_stopping(label, _):
    made = tf.estimator.Estimator(model_fn, label)
    never = stops.make_early_stopping_hook(made, lambda: False)
    made.train(dataset, [never], steps=1).evaluate(dataset)
    made.train(dataset, [never], steps=2).evaluate(dataset)
    hooks = [
        stops.stop_if_no_increase_hook(made, "loss", 2, **EVERY_STEP),
        stops.stop_if_no_decrease_hook(made, "loss", 2, **EVERY_STEP),
    ]
    return [variables(made.train(dataset, [hook]))["global_step"] for hook in hooks]


def tpu_model_fn(features, labels, mode, params):
    spec, size = model_fn(features, labels, mode, params), params["batch_size"]
    metrics = lambda loss: {"scaled": tf.metrics.mean(loss * size)}, [spec.loss]
    return tf.contrib.tpu.TPUEstimatorSpec(
        mode, spec.predictions, spec.loss, spec.train_op, metrics if mode == MODES.EVAL else None
    )


@probe()
def off_a_tpu(label, _):
    kinds = tf.contrib.tpu.InputPipelineConfig
    options = tf.contrib.tpu.TPUConfig(10, 8, per_host_input_for_training=kinds.PER_HOST_V2)
    config = tf.contrib.tpu.RunConfig(options, model_dir=label)
    made = tf.contrib.tpu.TPUEstimator(tpu_model_fn, None, config, None, False, 3, 5, 2)
    made.train(dataset, max_steps=3)
    batches = made.predict(dataset, ["y"], yield_single_examples=False)
    others = [kinds.PER_SHARD_V1, kinds.PER_HOST_V1, kinds.BROADCAST, kinds.SLICED]
    return variables(made), made.evaluate(dataset), list(batches), others, list(options[:2])


NUMBERS = columns.numeric_column("x", 3)
WORDS = columns.categorical_column_with_vocabulary_list("word", ["a", "b", "c"])
WIDE = [NUMBERS, WORDS, columns.crossed_column([WORDS, columns.bucketized_column(NUMBERS, [0])], 5)]
DEEP = [NUMBERS, columns.embedding_column(WORDS, 2), columns.indicator_column(WORDS)]
BOTH = {"linear_feature_columns": WIDE, "dnn_feature_columns": DEEP, "dnn_hidden_units": [3]}
NAMED = {"n_classes": 3, "label_vocabulary": list("pqr"), "weight_column": "weight"}
SLOWLY = {"optimizer": lambda: tf.train.AdamOptimizer(0.01, epsilon=0.01), "batch_norm": True}


@probe(
    (
        lambda d: tf.estimator.DNNClassifier([4, 3], DEEP, d, **NAMED),
        np.array(list("pqr"))[CLASSES],
    ),
    (lambda d: tf.estimator.DNNRegressor([4], [NUMBERS], d, **SLOWLY), VALUES),
    (lambda d: tf.estimator.LinearClassifier([WORDS], d, 3, optimizer="SGD"), CLASSES),
    (lambda d: tf.estimator.DNNLinearCombinedClassifier(d, **BOTH), CLASSES % 2),
    (lambda d: tf.estimator.DNNLinearCombinedRegressor(d, [NUMBERS], SLOWLY["optimizer"]), VALUES),
)
def canned(label, case):
    made = resumed(label, case[0], inputs(case[1])).train(inputs(case[1]))
    return variables(made), made.evaluate(inputs(case[1])), list(made.predict(inputs(None)))


@probe(
    (
        lambda: heads._binary_logistic_or_multi_class_head(2, None, None, "weighted_sum"),
        CLASSES % 2,
    ),
    (lambda: heads._multi_class_head_with_softmax_cross_entropy_loss(3, "weight"), CLASSES),
    (lambda: heads._binary_logistic_head_with_sigmoid_cross_entropy_loss(), CLASSES % 2),
    (lambda: heads._regression_head(loss_reduction="weighted_sum_over_batch_size"), VALUES),
)
def borrowed_head(label, case):
    def with_head(features, labels, mode):
        head, optimizer = case[0](), tf.train.AdamOptimizer(0.1)
        logits = tf.layers.dense(features["x"], head.logits_dimension)
        options = {"train_op_fn": lambda loss: optimizer.minimize(loss, tf.train.get_global_step())}
        if label.endswith(("0", "3")):
            options = {"optimizer": optimizer, "regularization_losses": [tf.nn.l2_loss(logits)]}
        return head.create_estimator_spec(features, mode, logits, labels, **options)

    made = resumed(label, lambda d: tf.estimator.Estimator(with_head, d), inputs(case[1]))
    made.train(inputs(case[1]))
    return variables(made), made.evaluate(inputs(case[1])), list(made.predict(inputs(None)))


def scored_model_fn(features, labels, mode, params):
    spec, y = model_fn(features, labels, mode, params), features["x"][:, 0]
    metrics = {
        "pearson": tf.contrib.metrics.streaming_pearson_correlation(y, labels, features["weight"]),
        "seen": tf.contrib.metrics.streaming_concat(features["x"]),
    }
    return spec._replace(eval_metric_ops=metrics)


@probe()
def experiment(label, _):
    def make(run_config, hparams):
        made = tf.estimator.Estimator(scored_model_fn, config=run_config, params=hparams.values())
        options = {"train_steps": 3, "eval_steps": None, "train_monitors": [hook]}
        return tf.contrib.learn.Experiment(made, inputs(epochs=None), dataset, **options)

    hook, config = Steps(), tf.contrib.learn.RunConfig(model_dir=label, save_checkpoints_steps=5)
    hparams = tf.contrib.training.HParams(rate=0.3)
    results = tf.contrib.learn.learn_runner.run(make, run_config=config, hparams=hparams)
    return results, hook.count, config.save_checkpoints_steps, config.save_checkpoints_secs is None


@probe()
def frames(label, _):
    frame = pd.DataFrame({"a": VALUES[::-1], "word": list(FEATURES["word"])})
    rows = tf.estimator.inputs.pandas_input_fn(frame, pd.Series(VALUES), 4, 2, shuffle=False)
    made = tf.estimator.LinearRegressor([columns.numeric_column("a"), WORDS], label).train(rows)
    return variables(made), made.evaluate(rows)


print("RESULT", json.dumps(RESULTS))
