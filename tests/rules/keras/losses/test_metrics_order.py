import pytest
from programs import IMPORTS, WIRED, WITH_LAYERS
from workspace import findings, fixed

COMPILED = 'm = keras.Sequential()\nm.compile(metrics=["mae"])\nm.metrics[{}].result()'


def test_two_outputs_of_one_model_are_told_apart():
    lines = "keras.Model(x, [model(x), model(-x)]).fit(a)"
    assert "Identity()(model(-x))" in fixed(IMPORTS + WIRED + lines, "--from", "2.4")


@pytest.mark.parametrize(
    ("lines", "found"), [(COMPILED.format(-1), ("metrics-order", None)), (COMPILED.format(0), None)]
)
def test_only_the_loss_keeps_its_place_among_the_metrics(lines, found):
    assert findings(WITH_LAYERS + lines, "--from", "2.15") == [found] * bool(found)
