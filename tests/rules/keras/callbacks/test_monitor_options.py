"""A callback's `monitor` and `mode`, where they come from a dict or are one of several."""

import pytest
from workspace import findings

HEAD = "from tensorflow.keras.callbacks import EarlyStopping\n"


@pytest.mark.parametrize(
    ("program", "grades"),
    [
        ("EarlyStopping('val_f1', mode='auto' if a else 'max')", [None]),
        ("given = {}\nif a:\n    given['monitor'] = 'val_f1'\nEarlyStopping(**given)", [None]),
        ("given = {}\nif a:\n    given['mode'] = 'max'\nEarlyStopping('val_f1', **given)", []),
        ("EarlyStopping('val_f1', **load())", []),
        ("EarlyStopping('val_' + 'f1')", ["safe"]),
    ],
)
def test_a_mode_that_may_be_guessed_is_reported(program, grades):
    assert findings(HEAD + program, "--from", "2.4") == [("monitor-mode", g) for g in grades]
