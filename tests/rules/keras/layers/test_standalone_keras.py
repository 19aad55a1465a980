import pytest
from programs import grades, pinned
from workspace import findings


def test_zero_sample_weights_are_reported_for_keras_2_2():
    body = "keras.Sequential().fit(x, y, sample_weight=(y > 0) * 1.0)"
    assert grades("standalone-keras", pinned(body, "keras==2.2.4", "import keras\n")) == [None]
    assert grades("standalone-keras", pinned(body, "keras==2.3.1", "import keras\n")) == []


@pytest.mark.parametrize(
    ("era", "kind"),
    [(("--from", "1.12"), "findings"), ((), "notes")],
    ids=["standalone", "undated"],
)
def test_a_mask_as_sample_weights(era, kind):
    text = """
        import keras, numpy as np
        model = keras.Sequential()
        model.fit_generator(batches)
        mask = np.zeros(5)
        model.fit(x, y, sample_weight=np.array(mask, dtype=bool))
    """
    assert ("standalone-keras", None) in findings(text, *era, kind=kind)
