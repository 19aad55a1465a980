import pytest
from programs import PRETRAINED
from workspace import findings, fixed


def test_the_code_below_two_pops_leaves_two_layers_out():
    pops = "model.layers.pop()\nmodel.layers.pop()\n"
    before = "for l in model.layers: l.summary\nmodel = keras.Model(x, model.layers[-1].output)\n"
    after = before.replace("layers:", "layers[:-2]:").replace("[-1]", "[-3]")
    last = "model.layers[-1]\n"
    assert (
        fixed(PRETRAINED + pops + before + last, "--unsafe", "--from", "1.15")
        == PRETRAINED + after + last
    )


@pytest.mark.parametrize(
    "lines",
    ["for _ in range(3): model.layers.pop()", "top = model.layers.pop()", "model.layers.pop(0)"],
)
def test_other_pops_are_reported(lines):
    assert findings(f"{PRETRAINED}{lines}\nmodel.layers[-1]", "--from", "1.15") == [
        ("popped-layer", None)
    ]


def test_a_pop_that_never_worked_is_left():
    assert findings(PRETRAINED + "model.layers.pop()", "--from", "2.15") == []
    assert findings(PRETRAINED + "keras.Sequential().layers.pop()", "--from", "1.15") == []
