import pytest
from programs import IMPORTS
from workspace import findings


@pytest.mark.parametrize(
    ("layer", "is_finding"),
    [
        ("Lambda(lambda t: tf.one_hot(t, 5))", True),
        ("Lambda(lambda t: tf.nn.embedding_lookup(table, t[:, 0]))", True),
        ("Lambda(tf.strings.lower)", True),
        ("Lambda(lambda t: tf.one_hot(t, 5), output_shape=(2, 5))", False),
        ("Lambda(lambda t: tf.one_hot(tf.cast(t, 'int32'), 5))", False),
        ("Lambda(lambda t: tf.gather(t, [0], axis=1))", False),
        ("Lambda(lambda t: tf.argmax(t, -1))", False),
    ],
)
def test_lambdas(layer, is_finding):
    found = findings(
        f"{IMPORTS}layers.{layer}(tf.keras.Input((2,), dtype='int32'))", "--from", "2.4"
    )
    assert found == [("lambda-dtype", "safe")] * is_finding


def test_a_lambda_on_real_tensors_is_left():
    assert (
        findings(
            f"{IMPORTS}layers.Lambda(lambda t: tf.one_hot(t, 5))(tf.range(3))", "--from", "2.4"
        )
        == []
    )
