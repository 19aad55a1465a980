import pytest
from programs import IMPORTS, PRETRAINED, WIRED
from workspace import findings, fixed


def test_sample_weights_by_name_are_listed_in_the_outputs_order():
    program = f"""{IMPORTS}x = keras.Input((2,))
model = keras.Model(x, [layers.Dense(1, name="b")(x), layers.Dense(1, name="a")(x)])
model.fit(data, labels, sample_weight={{"a": first, "b": second}})"""
    assert "sample_weight=[second, first]" in fixed(program, "--from", "2.4")


def test_a_dataset_gives_its_targets_bare():
    lines = "model.fit(rows.map(lambda a, b: (a, {'out': b})).batch(2))"
    assert "lambda a, b: (a, b)" in fixed(IMPORTS + WIRED + lines, "--from", "2.4")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("keras.Sequential().fit(x, {'out': y})", "keras.Sequential().fit(x, y)"),
        ("keras.Model(x, {'a': a}).fit(x, {'a': y})", "keras.Model(x, {'a': a}).fit(x, {'a': y})"),
    ],
)
def test_targets_are_a_dict_only_where_the_outputs_are(before, after):
    assert fixed(PRETRAINED + before, "--unsafe") == PRETRAINED + after


def test_a_sequence_gives_its_targets_bare():
    program = """
        import keras
        class Batches(keras.utils.Sequence):
            def __getitem__(self, index):
                return x, {"ctc": y}
        image = keras.Input((1,))
        keras.Model(image, [keras.layers.Dense(1)(image)]).fit(Batches())
    """
    assert "return x, y\n" in fixed(program)


def test_an_output_layer_is_followed_through_a_variable():
    text = (
        "x, last = keras.Input((2,)), layers.Dense(1, name='y')\n"
        "keras.Model(x, last(x)).fit(a, {'y': b})"
    )
    assert findings(IMPORTS + text, "--from", "2.4") == [("target-dict", "safe")]
