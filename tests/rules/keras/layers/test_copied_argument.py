import pytest
from programs import in_call
from workspace import findings


@pytest.mark.parametrize(
    ("line", "is_lost"),
    [
        ("cache['k'] = x", True),
        ("cache[0]['k'] = x", True),
        ("cache.append(x)", True),
        ("cache['k'] = x; return cache['k']", True),
        ("cache['k'] = x; return x, cache", False),
        ("cache = {}; cache['k'] = x", False),
        ("return cache['k']", False),
    ],
)
def test_a_change_to_an_argument_is_reported(line, is_lost):
    assert findings(in_call(line), "--from", "2.15") == [("copied-argument", None)] * is_lost
