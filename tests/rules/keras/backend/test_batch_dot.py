import pytest
from workspace import findings, fixed

HEADS = "def attend(q, k):\n    q = K.permute_dimensions(q, (0, 2, 1, 3))\n    return "
BACKEND = "from tensorflow.keras import backend as K\n"


@pytest.mark.parametrize(
    "text", ["K.batch_dot(x, y, [2, 3])", "K.batch_dot(x, y, axes=3)", HEADS + "K.batch_dot(q, k)"]
)
def test_batch_dot_with_a_fourth_axis_is_kept_as_it_was(text):
    assert fixed(BACKEND + text, "--from", "1.12").endswith(
        text.replace("K.batch_dot", "tf_legacy.batch_dot")
    )


@pytest.mark.parametrize(
    ("text", "era", "found", "notes"),
    [
        ("K.batch_dot(x, y, [2, 3])", "1.15", [("batch-dot", "unsafe")], []),
        ("K.batch_dot(x, y, [2, 3])", "2.4", [], []),
        ("K.batch_dot(x, y, [2, 2])", "1.15", [], [("batch-dot", None)]),
        ("K.batch_dot(x, y, [2, 1])", "1.15", [], []),
        (HEADS + "K.batch_dot(q, k, axes=1)", "1.15", [], []),
    ],
)
def test_batch_dot_goes_by_era_and_rank(text, era, found, notes):
    assert findings(BACKEND + text, "--from", era) == found
    assert findings(BACKEND + text, "--from", era, kind="notes") == notes
