import pytest
from programs import IMPORTS, WIRED, WITH_LAYERS
from workspace import findings, fixed

PREDICT = "def batches(): yield {}\nkeras.Sequential().predict(batches())"
FLOW = "flow = keras.preprocessing.image.ImageDataGenerator().flow(x)\n"
FLOW += "keras.Sequential().fit(flow, {})"


def test_a_zip_of_batches_becomes_a_generator():
    lines = "model.fit(zip(images, masks))"
    assert "model.fit((batch for batch in zip(images, masks)))" in fixed(
        IMPORTS + WIRED + lines, "--from", "2.4"
    )


def test_a_lone_input_for_predict_is_put_in_a_tuple():
    before = PREDICT.format("np.ones(2)")
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + PREDICT.format("(np.ones(2),)")


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        (FLOW.format("epochs=2, steps_per_epoch=len(x) // 32"), "short-epoch"),
        (FLOW.format("epochs=2, steps_per_epoch=len(flow)"), None),
        (FLOW.format("epochs=2, steps_per_epoch=math.ceil(n / 32)"), None),
        (FLOW.format("steps_per_epoch=3"), None),
    ],
)
def test_an_epoch_that_stops_short_of_the_batches_is_found(lines, rule):
    assert findings(WITH_LAYERS + lines, "--from", "2.4") == [(rule, "safe")] * bool(rule)
    assert findings(WITH_LAYERS + lines, "--from", "2.16") == []
