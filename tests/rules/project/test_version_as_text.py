import pytest
from programs import WITH_LAYERS
from workspace import findings, fixed

NUMBERS = 'tuple(map(int, tf.__version__.split(".")[:2]))'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('tf.__version__ >= "2.4"', f"{NUMBERS} >= (2, 4)"),
        ('tf.__version__ < "2.3.0"', f"{NUMBERS} < (2, 3)"),
        ("float(tf.__version__[:3]) > 2.2", f"{NUMBERS} > (2, 2)"),
        ('tf.__version__ >= "2.0"', None),
        ('tf.__version__ < "1.4"', None),
        ('np.__version__ >= "2.4"', None),
    ],
)
def test_versions_are_compared_as_numbers(before, after):
    program = WITH_LAYERS + "print({})"
    assert fixed(program.format(before), "--from", "2.4") == program.format(after or before)
    assert findings(program.format(before), "--from", "2.15") == []
