import pytest
from programs import IMPORTS, WIRED, WITH_LAYERS
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("np.in1d(a, b, invert=True)", "np.isin(a, b, invert=True).ravel()"),
        ("np.asscalar(np.pi + b)", "(np.pi + b).item()"),
        ("np.array(a, copy=False)", "np.array(a, copy=None)"),
        ("np.fromstring(a, np.uint8)", "np.frombuffer(a, np.uint8).copy()"),
        ("np.fromstring(a, sep=' ')", None),
        ("a.tostring()", "a.tobytes()"),
        ("tree.tostring(a)", None),
    ],
)
def test_what_numpy_removed_is_rewritten(before, after):
    assert fixed(IMPORTS + WIRED + before, "--from", "2.4") == IMPORTS + WIRED + (after or before)
    assert findings(IMPORTS + WIRED + (after or before), "--from", "2.4") == []


def test_the_table_of_casts_becomes_astype():
    before = "np.cast[kind](-1)"
    assert fixed(WITH_LAYERS + before) == WITH_LAYERS + "np.array(-1).astype(kind)"
