"""Signatures that standalone Keras reordered before its oldest snapshot."""

import pytest
from workspace import findings, fixed

HEAD = "from keras import backend as K, datasets, layers\nfrom keras.preprocessing import image\n"


def project(call, pin):
    return {"main.py": f"{HEAD}{call}\n", "requirements.txt": pin}


@pytest.mark.parametrize(
    ("call", "pin", "expected"),
    [
        ("image.load_img(p, False, size)", "keras==2.0.5", "(p, target_size=size)"),
        ("image.load_img(p, g, size, how)", "keras==2.1.5", "target_size=size, interpolation=how)"),
        ("image.load_img(p, False, 'rgb', s)", "keras==2.2.4", "color_mode='rgb', target_size=s)"),
        ("image.load_img(p, False, mode)", "keras==2.3.1", "(p, color_mode=mode)"),
        ("layers.Conv1D(1, 3, 1, 'same', 2)", "keras==2.1.2", "'same', dilation_rate=2)"),
    ],
)
def test_the_pinned_release_gives_the_order(call, pin, expected):
    assert expected in fixed(project(call, pin))


@pytest.mark.parametrize(
    ("call", "pin"),
    [
        ("image.load_img(p, False, size)", "tensorflow==1.4.0"),
        ("image.load_img(p, False, size)", "keras==2.2.0"),
        ("K.binary_crossentropy(a, b)", "keras==2.0.5"),
    ],
)
def test_an_order_in_doubt_is_reported_and_never_guessed(workspace, call, pin):
    left = workspace.write(project(call, pin)).fix("--unsafe").report()["findings"]
    assert [(f["rule"], f["fix"]) for f in left] == [("shifted-argument", None)]


def test_a_call_that_is_right_in_the_later_order_needs_a_pin_to_be_doubted():
    assert findings(project("layers.Conv1D(1, 3, 1, 'same', f)", "tensorflow==1.15.0")) == []
