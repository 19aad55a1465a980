"""The canned Estimators of TensorFlow 2. Each goes on from a `model_dir` that 2.15 wrote."""

import json
import os
import shutil

import numpy as np
import tensorflow as tf

random, columns = np.random.RandomState(0), tf.feature_column
FEATURES = {"x": random.randn(10, 2).astype("float32"), "word": list("abcabzabca")}
FEATURES["weight"] = random.rand(10).astype("float32")
NUMBERS = columns.numeric_column("x", 2)
WORDS = columns.categorical_column_with_vocabulary_list("word", ["a", "b", "c"])
DEEP = [NUMBERS, columns.embedding_column(WORDS, 2)]
CASES = {
    "dnn": (lambda d: tf.estimator.DNNClassifier([3], DEEP, d, 3, batch_norm=True), 3),
    "linear": (lambda d: tf.estimator.LinearClassifier([NUMBERS, WORDS], d, 2, "weight"), 2),
    "both": (
        lambda d: tf.estimator.DNNLinearCombinedRegressor(
            d, [WORDS], dnn_feature_columns=DEEP, dnn_hidden_units=[2], loss_reduction="sum"
        ),
        5,
    ),
}


def trained(label, make, classes):
    def rows():
        return tf.data.Dataset.from_tensor_slices((FEATURES, np.arange(10) % classes)).batch(4)

    start = os.path.join(os.environ["START"], label)
    if not os.path.exists(start):
        make(start).train(rows, steps=1)
    made = make(shutil.copytree(start, label)).train(rows)
    options = ("decay", "learning_rate", "power", "strength", "beta", "iter")
    names = [
        n for n in made.get_variable_names() if not (n.count("/") == 2 and n.endswith(options))
    ]
    seen = {name: made.get_variable_value(name) for name in names} | made.evaluate(rows)
    return {key: np.ravel(value).astype(float).tolist() for key, value in seen.items()}


print("RESULT", json.dumps({label: trained(label, *case) for label, case in CASES.items()}))
