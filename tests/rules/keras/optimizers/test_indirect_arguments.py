import pytest
from programs import BARE_NAMES
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "c = {'sgd': {'lr': 0.1, 'momentum': 0.9}}\noptimizers.SGD(**c['sgd'])",
            "SGD(learning_rate=c['sgd']['lr'], momentum=c['sgd']['momentum'])",
        ),
        ("make = partial(optimizers.SGD, lr=0.1)\nmake()\nmake()", "SGD, learning_rate=0.1)\n"),
        ("def f(name):\n    getattr(optimizers, name)(lr=0.1)", "name)(learning_rate=0.1)"),
    ],
)
def test_the_rate_is_renamed(before, after):
    assert after in fixed(f"{BARE_NAMES}{before}\n", "--from", "2.4")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("def f(**rest):\n    optimizers.SGD(**rest)\nf(decay=0.1)", "optimizer-decay"),
        ("def f(**rest):\n    optimizers.SGD(**rest)\nf(lr=0.1)", "optimizer-arguments"),
        ("c = {'momentum': 0.9}\nc['lr'] = 0.1\noptimizers.SGD(**c)", "optimizer-arguments"),
        ("make = partial(optimizers.SGD, decay=0.1)\nmake(0.1)\nmake(0.2)", "optimizer-decay"),
    ],
)
def test_what_cannot_be_rewritten_is_reported(text, rule):
    assert set(findings(f"{BARE_NAMES}{text}\n", "--from", "2.4")) == {(rule, None)}


@pytest.mark.parametrize(
    "text",
    [
        "c = {'learning_rate': 0.1}\noptimizers.SGD(**c)",
        "def f(**rest):\n    optimizers.SGD(rest.pop('lr'), **rest)\nf(lr=0.1)",
        "def f(lr, **rest):\n    optimizers.SGD(lr, **rest)\nf(lr=0.1)",
    ],
)
def test_left_alone(text):
    assert findings(f"{BARE_NAMES}{text}\n", "--from", "2.4") == []
