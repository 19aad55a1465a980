import pytest
from programs import pinned
from workspace import findings, fixed


def test_one_hot_labels_keep_their_dtype():
    before = "y = keras.utils.to_categorical(ids, 3, dtype='uint8')"
    assert "np.asarray(keras.utils.to_categorical(ids, 3), 'uint8')" in fixed(
        pinned(before), "--unsafe"
    )


@pytest.mark.parametrize(
    "body",
    [
        "model.fit(x, keras.utils.to_categorical(ids))",
        "K.mean(keras.metrics.binary_accuracy(a, b))",
    ],
)
def test_a_result_whose_change_cannot_show_is_left(body):
    assert findings(pinned(body)) == []
