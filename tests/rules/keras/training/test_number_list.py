import pytest
from workspace import findings, fixed

HEAD = "import numpy as np\nfrom tensorflow import keras\nmodel = keras.Sequential()\n"


@pytest.mark.parametrize(
    "marked",
    [
        "model.predict(<[[1, -2.5]]>)",
        "y = [int(row) for row in rows]\nmodel.train_on_batch(x, <y>)",
        "y = []\ny.append(0)\nmodel.fit(x, y=<y>, validation_data=(x, <list(range(3))>))",
        "model.predict(<tokenizer.texts_to_sequences(texts)>)",
        "keras.losses.Huber()(<[0, 1]>, np.ones(2))",
        "keras.losses.sparse_categorical_crossentropy(<[0]>, <[[0.5, 0.5]]>)",
    ],
)
def test_a_list_of_numbers_becomes_an_array(marked):
    before = marked.replace("<", "").replace(">", "")
    assert fixed(HEAD + before) == HEAD + marked.replace("<", "np.array(").replace(">", ")")


def test_before_tensorflow_2_each_inner_list_was_an_input():
    assert fixed(HEAD + "model.predict([[image]])", "--from", "1.15").endswith(
        "[np.array([image])])"
    )


@pytest.mark.parametrize(
    "line",
    [
        "model.predict([np.ones(2), x])",
        "model.predict([[image]])",
        "model.fit(np.array([1, 2]), None)",
        "keras.losses.Huber()([0, 1], [1, 1])",
        "x = [1]\nif isinstance(x, list): x = np.array(x)\nmodel.predict(x)",
        "forest.predict([[1, 2]])",
    ],
)
def test_lists_of_arrays_are_left(line):
    assert findings(HEAD + line) == []


def test_what_may_be_strings_becomes_a_tensor():
    assert fixed(HEAD + "model.predict(column.tolist())").endswith("(tf.constant(column.tolist()))")


def test_what_may_be_a_dataset_is_only_reported():
    assert findings(HEAD + "model.predict([1] if few else dataset)") == [("number-list", None)]
