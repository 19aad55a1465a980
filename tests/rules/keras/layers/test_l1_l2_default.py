import pytest
from programs import BARE_NAMES, grades, pinned
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("keras.regularizers.l1_l2()", "l1_l2(l1=0.01, l2=0.01)"),
        ("keras.regularizers.l1_l2(0.5)", "l1_l2(0.5, l2=0.01)"),
    ],
)
def test_the_old_factors_are_written_out(before, after):
    assert after in fixed(pinned(before), "--unsafe")


def test_factors_that_did_not_change_are_left():
    body = "keras.regularizers.L1L2(l1=0.1), keras.regularizers.l1_l2(0.1, 0.2)"
    assert findings(pinned(body)) == []


def test_unpacked_factors_are_reported():
    body = "keras.regularizers.l1_l2(**factors)"
    assert grades("l1-l2-default", pinned(body)) == [None]


def test_a_partial_gets_the_missing_factor():
    before = "penalty = partial(regularizers.l1_l2, l1=0.5)\npenalty()"
    assert "penalty(l2=0.01)" in fixed(f"{BARE_NAMES}{before}\n", "--from", "2.4")
