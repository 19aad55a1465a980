import pytest
from workspace import findings, fixed, source

HEAD = """
import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers
Dataset = tf.data.Dataset
x, y = np.zeros((8, 3)), np.zeros((8, 1))
rows = Dataset.from_tensor_slices((x, y))
model = keras.Sequential([keras.Input((3,)), layers.Dense(1)])
"""


def program(text):
    return source(HEAD) + source(text) + "\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("model.fit(rows, None, 4)", "model.fit(rows.batch(4), None, 4)"),
        ("model.evaluate(rows.batch(2).unbatch())", "unbatch().batch(32))"),
        ("model.predict(Dataset.from_tensor_slices(x), 2)", "(x).batch(2), 2)"),
        ("model.fit(x, y, validation_data=rows, validation_batch_size=2)", "=rows.batch(2),"),
        ("model.evaluate(rows if x.any() else rows.take(2))", "else rows.take(2)).batch(32))"),
        ("model.evaluate(rows.concatenate(rows).shuffle(8))", "shuffle(8).batch(32))"),
        ("model.predict(Dataset.from_tensor_slices([[1, 2, 3]]))", "]]).batch(32))"),
        (
            """
            def samples():
                for row in x:
                    yield row
            model.predict(Dataset.from_generator(samples, tf.float32))
            """,
            "tf.float32).batch(32))",
        ),
        (
            """
            specs = (tf.TensorSpec([3]), tf.TensorSpec(shape=(1,)))
            model.evaluate(Dataset.from_generator(open, output_signature=specs))
            """,
            "specs).batch(32))",
        ),
        (
            """
            def decode(record):
                schema = {"x": tf.io.FixedLenFeature([3], "float32")}
                row = tf.io.parse_single_example(record, schema)
                return row["x"] / 2
            model.predict(tf.data.TFRecordDataset("a").map(decode))
            """,
            "map(decode).batch(32))",
        ),
        (
            """
            _, (images, labels) = keras.datasets.mnist.load_data()
            net = keras.Sequential()
            net.add(layers.Flatten(input_shape=(28, 28)))
            net.evaluate(Dataset.from_tensor_slices((images[:9] / 255.0, labels[:9])))
            """,
            "[:9])).batch(32))",
        ),
        (
            """
            class Net(keras.Model):
                def score(self, data):
                    return self.evaluate(data)
            Net().score(rows)
            """,
            "self.evaluate(data.batch(32))",
        ),
        (
            """
            def score(data):
                return model.evaluate(data)
            score(rows.batch(2))
            score(rows)
            """,
            "evaluate(data)\nscore(rows.batch(2))\nscore(rows.batch(32))",
        ),
        (
            """
            fixed = keras.Sequential([keras.Input((3,), batch_size=4), layers.Dense(1)])
            fixed.fit(rows)
            """,
            "fit(rows.batch(4))",
        ),
        (
            """
            a, b = keras.Input((3,)), keras.Input((1,))
            pair = keras.Model([a, b], layers.Dense(1)(layers.concatenate([a, b])))
            pair.evaluate(Dataset.zip((rows, Dataset.from_tensor_slices(y))))
            """,
            "(y))).batch(32))",
        ),
    ],
)
def test_single_examples_are_batched_at_the_call(before, after):
    result = fixed(program(before))
    assert after in result
    assert findings(result) == []


@pytest.mark.parametrize(
    "text",
    [
        "model.fit(rows)",
        "model.evaluate(Dataset.from_tensor_slices(np.load('a.npy')))",
        "model.evaluate(keras.utils.image_dataset_from_directory('a', batch_size=None))",
        "import tensorflow_datasets as tfds\nmodel.evaluate(tfds.load('mnist')['test'].cache())",
        "model.evaluate(Dataset.list_files('*').interleave(tf.data.TFRecordDataset).map(len))",
    ],
)
def test_an_unstated_size_or_an_unknown_shape_is_assumed(text):
    assert findings(program(text)) == [("unbatched-dataset", "unsafe")]


@pytest.mark.parametrize(
    "text",
    [
        "model.fit(rows.repeat(), steps_per_epoch=4)",
        "model.evaluate(rows, steps=2)",
        "model.fit(x, y, validation_data=rows, validation_steps=2)",
        """
        def score(data):
            print(len(data))
            return model.evaluate(data)
        score(rows.batch(2))
        score(rows)
        """,
        """
        words = keras.Sequential([keras.Input((None,)), layers.Embedding(9, 2)])
        words.predict(Dataset.from_generator(open, output_signature=tf.TensorSpec([None])))
        """,
        """
        scalar = keras.Sequential([keras.Input(()), layers.Embedding(9, 1)])
        scalar.compile("sgd", "mse")
        scalar.fit(Dataset.from_tensor_slices((y, y)))
        """,
    ],
)
def test_what_batching_would_not_settle_is_reported(text):
    assert findings(program(text)) == [("unbatched-dataset", None)]


@pytest.mark.parametrize(
    "text",
    [
        "model.fit(Dataset.from_tensor_slices((x.reshape(2, 4, 3), y.reshape(2, 4, 1))))",
        "model.fit(Dataset.from_tensor_slices((np.stack([x, x]), np.stack([y, y]))))",
        "model.fit(Dataset.from_tensor_slices((np.array(np.split(x, 2)), np.split(y, 2))))",
        "model.fit(Dataset.from_tensor_slices(([x, x], [y, y])))",
        "model.fit(rows.map(lambda a, b: (a[None], b[tf.newaxis])))",
        "model.fit(rows.map(lambda a, b: (tf.expand_dims(a, 0), tf.expand_dims(b, 0))))",
        "model.predict(tf.data.TFRecordDataset('a').map(lambda r: tf.expand_dims(load(r), 0)))",
        "model.predict(Dataset.range(2).map(lambda i: tf.constant(x)[i * 4 : i * 4 + 4]))",
        "model.predict(Dataset.range(2).map(lambda i: tf.gather(x, i * 4 + tf.range(4))))",
        "model.fit(Dataset.from_generator(open, (tf.float32, tf.float32)))",
        "model.fit(Dataset.from_tensors((x, y)).repeat(2))",
        "model.fit(rows.apply(tf.data.experimental.dense_to_ragged_batch(2)))",
        "model.fit(Dataset.range(2).flat_map(lambda _: rows.batch(2)))",
        "model.fit(rows.window(2).flat_map(lambda a, b: Dataset.zip((a.batch(2), b.batch(2)))))",
        "model.fit(keras.utils.image_dataset_from_directory('a').prefetch(1))",
        "model.fit(x, y, validation_data=(x, y))",
        "from sklearn.svm import SVC\nSVC().fit(rows)",
        """
        def load(size=None):
            data = rows
            if size:
                data = data.batch(size)
            return data
        model.fit(load(4))
        """,
        """
        class Net(keras.Model):
            def fit(self, data):
                return super().fit(data.batch(4))
        Net().fit(rows)
        """,
        "model.fit(rows.apply(lambda data: data.batch(4)))",
        "model.fit(rows.window(4, 1).flat_map(lambda x, y: Dataset.zip((x.batch(4), y.batch(4)))))",
        "model.predict(Dataset.from_tensor_slices(np.load('a')).window(4).flat_map(batch_of_4))",
    ],
)
def test_batches_are_left_alone(text):
    assert findings(program(text)) == []


def test_rows_of_one_feature_run_and_get_a_note():
    text = program("""
        line = keras.Sequential([keras.Input((1,)), layers.Dense(1)])
        line.fit(Dataset.from_tensor_slices((y, y)))
        """)
    assert findings(text) == []
    assert findings(text, kind="notes") == [("unbatched-dataset", None)]
    assert fixed(text, "--unsafe") == text


@pytest.mark.parametrize(
    "text",
    [
        """
        def parse(line):
            fields = tf.io.decode_csv(line, [0.0] * 4)
            return tf.stack(fields[:-1]), fields[-1]
        model.evaluate(tf.data.TextLineDataset("a.csv").map(parse))
        """,
        """
        windows = Dataset.range(9).window(4).flat_map(lambda w: w.batch(4))
        model.evaluate(windows.map(lambda w: (w[:-1], w[-1])))
        """,
        """
        def load(path):
            row = tf.numpy_function(np.load, [path], tf.float32)
            row.set_shape([3])
            return row
        model.predict(Dataset.list_files("*").map(load))
        """,
        "model.evaluate(Dataset.zip(tuple(Dataset.from_tensor_slices(a) for a in (x, x))))",
        "def score(**options):\n    model.evaluate(rows, **options)\nscore(verbose=0)",
        "model.evaluate(Dataset.sample_from_datasets([rows, rows]))",
        "model.evaluate(rows.enumerate().filter(lambda i, row: i % 4 == 0).map(lambda i, r: r))",
        "model.evaluate(rows.apply(lambda data: data.cache()))",
        "train, test = keras.utils.split_dataset(rows, 0.5)\nmodel.evaluate(test)",
        """
        net = keras.Sequential([layers.GRU(1, input_shape=[4, 3], return_sequences=True)])
        net.evaluate(rows.window(4).flat_map(lambda x, y: Dataset.zip((x.batch(4), y.batch(4)))))
        """,
        "model.evaluate(rows.apply(tf.data.experimental.ignore_errors()))",
        "for part in {name: rows for name in 'ab'}.values():\n    model.evaluate(part)",
        """
        def load(size=None):
            data = rows
            if size is not None:
                data = data.batch(size)
            return data
        model.fit(load(2))
        model.evaluate(load())
        """,
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.first = layers.Conv1D(1, 2)
            def call(self, x):
                return self.first(x)
        Net().predict(Dataset.from_generator(open, output_signature=tf.TensorSpec([4, 2])))
        """,
    ],
)
def test_rows_are_followed_through(text):
    assert fixed(program(text)).count(".batch(32)") == 1


def test_batching_in_place_is_seen():
    text = "sets = [rows.take(n) for n in (2, 4)]\nsets[0] = sets[0].batch(2)\nmodel.fit(sets[0])"
    assert findings(program(text)) == []


def test_steps_beside_a_stated_size_are_assumed_to_count_batches():
    text = program("model.fit(rows.repeat(), steps_per_epoch=4, batch_size=2)")
    assert findings(text) == [("unbatched-dataset", "unsafe")]
    assert "rows.repeat().batch(2)," in fixed(text, "--unsafe")


def test_overlapping_windows_of_unknown_rank_are_taken_for_examples():
    text = program("""
        windows = Dataset.from_tensor_slices(np.load("a")).window(4, shift=1)
        model.predict(windows.flat_map(lambda window: window.batch(4)))
        """)
    assert findings(text) == [("unbatched-dataset", "unsafe")]
