import re

import pytest
from programs import IMPORTS
from workspace import findings, fixed, source

HEAD = """
import functools
import numpy as np
import tensorflow as tf
from tensorflow import keras
SCHEMA = {"a": tf.io.FixedLenFeature([], tf.string), "b": tf.io.FixedLenFeature([], tf.string)}
records = tf.data.TFRecordDataset("train.tfrecord")
"""
WRITER = """
import numpy as np
import tensorflow as tf
def wrap(value):
    if isinstance(value, type(tf.constant(0))):
        value = value.numpy()
    return tf.train.Feature(bytes_list=tf.train.BytesList(value=[value]))
def example(a, b):
    feature = {"a": wrap(tf.io.serialize_tensor(a))}
    feature["b"] = wrap(tf.io.serialize_tensor(b))
    return tf.train.Example(features=tf.train.Features(feature=feature))
first, second = np.zeros((9, 2, 3)), np.ones((9, 4))
with tf.io.TFRecordWriter("train.tfrecord") as writer:
    for a, b in zip(first, second):
        writer.write(example(a, b).SerializeToString())
"""
DECODE = """
def decode(record):
    return tf.io.parse_tensor(tf.io.parse_single_example(record, SCHEMA)["a"], tf.float32)
"""
MODEL = """
model = keras.Sequential([keras.Input((5, 7)), keras.layers.Dense(1)])
model.compile("sgd", "mse", steps_per_execution=2)
"""


def project(*parts, writer=None):
    main = "".join(source(part) + "\n" for part in (HEAD, *parts))
    return {"main.py": main} | ({"write.py": writer} if writer else {})


def shapes(files):
    return re.findall(r"ensure_shape\(.*?, (\[[\w, ]*\])\)", fixed(files))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (DECODE + "records.map(decode).padded_batch(2)", ["[2, 3]"]),
        (DECODE + "keras.layers.Normalization().adapt(records.map(decode).batch(2))", ["[2, 3]"]),
        (DECODE + "records.map(decode).map(lambda a: a / a.shape[-1])", ["[2, 3]"]),
        (DECODE + "def load():\n    return records.map(decode)", ["[2, 3]"]),
        (
            """
            def field(example, key):
                return tf.io.parse_tensor(example[key], tf.float32)
            def decode(record):
                example = tf.io.parse_single_example(record, SCHEMA)
                a = field(example, "a")
                b = field(example, "b")
                return a, b
            records.map(decode).padded_batch(2)
            """,
            ["[2, 3]", "[4]"],
        ),
        (
            """
            def decode(record, scale):
                example = tf.io.parse_single_example(record, SCHEMA)
                example["b"] = tf.io.parse_tensor(example["b"], tf.float32)
                return example
            data = records.map(functools.partial(decode, scale=2))
            data.map(lambda example: tf.unstack(example["b"]))
            """,
            ["[4]"],
        ),
        (
            """
            class Reader:
                def decode(self, record):
                    example = tf.io.parse_single_example(record, SCHEMA)
                    a = tf.io.parse_tensor(example["a"], "float32")
                    a /= 255.0
                    return keras.layers.Rescaling(2.0)(a)
                def read(self):
                    return list(records.map(self.decode))
            """,
            ["[2, 3]"],
        ),
        (
            """
            data = records.map(lambda record: tf.io.parse_single_example(record, SCHEMA))
            data = data.map(lambda example: tf.io.parse_tensor(example["b"], tf.float32))
            data.padded_batch(2)
            """,
            ["[4]"],
        ),
    ],
)
def test_the_writer_gives_the_shape_by_feature_key(text, expected):
    assert shapes(project(text, writer=WRITER)) == expected


@pytest.mark.parametrize(
    ("writing", "expected"),
    [
        ("for i in range(9):\n    out.write(serialize(grid[i]).numpy())", "[2, 3]"),
        ("for row in grid.reshape(-1, 6):\n    out.write(serialize(row).numpy())", "[6]"),
        ("for n in (1, 2):\n    out.write(serialize(np.ones((n, 3))).numpy())", "[None, 3]"),
        ("out.write(tf.data.Dataset.from_tensor_slices(grid).map(serialize))", "[2, 3]"),
    ],
)
def test_a_record_may_be_the_tensor_itself(writing, expected):
    writer = f"""
import numpy as np
import tensorflow as tf
from tensorflow.io import serialize_tensor as serialize
grid = np.zeros((9, 2, 3))
other = tf.io.TFRecordWriter("other.tfrecord")
other.write(serialize(grid).numpy())
out = tf.io.TFRecordWriter("train.tfrecord")
{writing}
"""
    text = "records.map(lambda r: tf.io.parse_tensor(r, tf.float64)).padded_batch(2)"
    assert shapes(project(text, writer=writer)) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("model.predict(records.map(decode).batch(2))", "[5, 7]"),
        (
            "model.fit(records.map(decode).map(lambda a: (tf.exp(a) / 2, 1.0)).batch(2))",
            "[5, 7]",
        ),
        ("model.predict(records.map(decode).padded_batch(2))", "[None, 7]"),
        ("records.map(decode).batch(2).map(lambda batch: model(batch))", "[5, 7]"),
    ],
)
def test_the_model_gives_the_shape_of_what_reaches_it_unchanged(text, expected):
    assert shapes(project(DECODE, MODEL, text)) == [expected]


def test_a_size_keeps_its_name():
    model = "WIDTH = 7\n" + MODEL.replace("7", "WIDTH")
    assert shapes(project(model, DECODE, "model.predict(records.map(decode).batch(2))")) == [
        "[5, WIDTH]"
    ]


@pytest.mark.parametrize(
    ("text", "writer"),
    [
        ("model.predict(records.map(decode).batch(2))", WRITER),
        ("model.predict(records.map(decode).map(lambda a: tf.transpose(a)).batch(2))", None),
        ("model.predict(records.map(decode).map(lambda a: a[1:]).batch(2))", None),
        ("model.predict(records.map(decode))", None),
        ("records.map(decode).padded_batch(2)", WRITER.replace("train.", "other.")),
        ("records.map(decode).map(lambda a: a.shape[-1])", WRITER.replace("2, 3", "2, input()")),
    ],
)
def test_a_shape_is_never_guessed(text, writer):
    found = findings(project(DECODE, MODEL, text, writer=writer))
    assert [fix for rule, fix in found if rule == "parse-tensor"] == [None]


@pytest.mark.parametrize(
    "text",
    [
        "[a.shape[-1] for a in records.map(decode).batch(2)]",
        "records.map(decode).padded_batch(2, [None, 3])",
        "records.map(decode).map(lambda a: tf.ensure_shape(a, [2, 3])).padded_batch(2)",
        "records.map(lambda r: tf.reshape(decode(r) * 2, [6])).padded_batch(2)",
        "records.map(lambda r: tf.reduce_sum(decode(r))).padded_batch(2)",
        "tf.unstack(decode(b''))",
        "tf.unstack(tf.function(decode)(b''))",
        """
        def shaped(a):
            a.set_shape([2, 3])
            return a
        records.map(decode).map(shaped).padded_batch(2)
        """,
    ],
)
def test_a_tensor_that_needs_no_shape_is_left_alone(text):
    files = project(DECODE, text, writer=WRITER)
    assert findings(files) == []
    assert fixed(files) == files["main.py"]


def test_plain_predict_works_and_gets_a_note():
    model = MODEL.replace(", steps_per_execution=2", "")
    files = project(DECODE, model, "model.predict(records.map(decode).batch(2))")
    assert findings(files) == []
    assert findings(files, kind="notes") == [("parse-tensor", "safe")]


def test_parse_tensor_mapped_through_a_partial_gets_a_further_map():
    text = """
        blobs = tf.data.Dataset.from_tensor_slices(np.ones((9, 4))).map(tf.io.serialize_tensor)
        blobs.map(functools.partial(tf.io.parse_tensor, out_type=tf.float64)).padded_batch(2)
        """
    assert ".map(lambda tensor: tf.ensure_shape(tensor, [4])).padded" in fixed(project(text))


def test_labels_need_a_shape_too_where_steps_run_in_the_graph():
    text = """
        pairs = tf.data.Dataset.from_tensor_slices((np.ones((9, 5, 7)), np.ones((9, 5, 1))))
        blobs = pairs.map(lambda a, b: (tf.io.serialize_tensor(a), tf.io.serialize_tensor(b)))
        def decode(a, b):
            a = tf.io.parse_tensor(a, tf.float64)
            b = tf.io.parse_tensor(b, tf.float64)
            return a, b
        model.fit(blobs.map(decode).batch(2))
        """
    assert shapes(project(MODEL, text)) == ["[5, 7]", "[5, 1]"]


def test_one_call_that_parses_every_feature_takes_no_shape_from_the_model():
    text = """
        def decode(record):
            example = tf.io.parse_single_example(record, SCHEMA)
            return {key: tf.io.parse_tensor(example[key], tf.float32) for key in SCHEMA}
        model.fit(records.map(decode).map(lambda e: (e["a"], e["b"])).batch(2))
        """
    assert findings(project(MODEL, text)) == [("parse-tensor", None)]


@pytest.mark.parametrize(
    "text",
    [
        "for step in [decode]:\n    records.map(step).padded_batch(2)",
        "class Reader:\n    def __call__(self, record):\n        return decode(record)\n"
        "records.map(Reader()).padded_batch(2)",
    ],
)
def test_the_mapped_function_may_be_a_variable_or_an_object(text):
    assert shapes(project(DECODE, text, writer=WRITER)) == ["[2, 3]"]


def test_a_shape_that_is_given_in_a_loop_over_the_features_counts():
    text = """
        def decode(record):
            example = tf.io.parse_single_example(record, SCHEMA)
            parsed = {key: tf.io.parse_tensor(example[key], tf.float32) for key in SCHEMA}
            return {key: tf.ensure_shape(one, [2]) for key, one in parsed.items()}
        records.map(decode).padded_batch(2)
        """
    assert findings(project(text)) == []


@pytest.mark.parametrize(
    ("writing", "expected"),
    [
        ("for n in (4, 2):\n    WRITE(n)", "None"),
        ("for i in range(9):\n    n = int(input())\n    WRITE(n)", "None"),
        ("for row in rows:\n    WRITE(row.size + 1)", "None"),
        ("n = 1\nwhile n < 9:\n    n += 1\n    WRITE(n)", "None"),
        ("n = int(input())\nWRITE(n)\nn = int(input())", "None"),
        ("state = load()\nfor i in range(9):\n    state.n += 1\n    WRITE(state.n)", "None"),
        ("state = load()\nfor state['n'] in (4, 2):\n    WRITE(state['n'])", "None"),
        ("def save():\n    global n\n    n = int(input())\n    WRITE(n)\nsave()\nsave()", "None"),
        ("for n in (4, 4):\n    WRITE(n)", "4"),
        ("n = int(input())\nfor i in range(9):\n    WRITE(n)", "n"),
        ("args = parse()\nfor i in range(9):\n    WRITE(args.n)", "args.n"),
    ],
)
def test_a_size_is_named_only_if_it_is_that_of_every_record(writing, expected):
    write = r"out.write(tf.io.serialize_tensor(np.ones((\1, 3))).numpy())"
    writer = 'out = tf.io.TFRecordWriter("train.tfrecord")\n' + re.sub(
        r"WRITE\((.*)\)", write, writing
    )
    reader = "records.map(lambda r: tf.io.parse_tensor(r, tf.float64)).padded_batch(2)"
    assert f"tf.float64), [{expected}, 3])" in fixed(project(writer, reader))


def test_a_record_takes_its_shape_from_a_model_that_is_mapped():
    program = source("""
        model = keras.Sequential([keras.Input((4,)), layers.Dense(2)])
        records = tf.data.TFRecordDataset("a").map(lambda r: tf.io.parse_tensor(r, tf.float32))
        records.batch(3).map(model)
    """)
    assert "tf.ensure_shape(tf.io.parse_tensor(r, tf.float32), [4])" in fixed(IMPORTS + program)


@pytest.mark.parametrize(
    "route",
    [
        "options = {}\noptions.update(k=decode)\ndata = records.map(options.get('k'))",
        "step = functools.partial(functools.partial(decode))\ndata = records.map(step)",
        "splits = []\nsplits.append(records.map(decode))\ndata = splits[0]",
        "def same(*given):\n    return given[0]\ndata = same(records.map(decode))",
        "data = tf.data.Dataset.zip((records.map(decode), records)).map(lambda a, b: a)",
        "def scale(a):\n    a /= 255\n    return a\ndata = records.map(decode).map(scale)",
    ],
)
def test_the_tensor_is_followed_through_python(route):
    files = project(DECODE, route, MODEL, "model.predict(data.batch(2))")
    assert shapes(files) == ["[5, 7]"]


def test_an_item_that_is_given_a_shape_needs_no_other():
    text = """
    def decode(record):
        example = tf.io.parse_single_example(record, SCHEMA)
        example["a"] = tf.io.parse_tensor(example["a"], tf.float32)
        example["a"].set_shape([2, 3])
        return example
    records.map(decode).padded_batch(2)
    """
    assert findings(project(text)) == []


def test_a_shape_that_grows_is_not_taken_for_its_first_sizes():
    writer = WRITER.replace("(9, 2, 3)", "shape").replace(
        "first, second =", "shape = [9, 2]\nshape.append(3)\nfirst, second ="
    )
    files = project(DECODE, "records.map(decode).padded_batch(2)", writer=writer)
    assert findings(files) == [("parse-tensor", None)]
