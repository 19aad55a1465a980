import pytest
from programs import IMPORTS
from workspace import findings


@pytest.mark.parametrize(
    ("last", "loss", "era", "is_finding"),
    [
        ("layers.Dense(6), layers.Activation('sigmoid')", "binary", "2.0", True),
        ("layers.Dense(len(tags))", "binary", "2.0", True),
        ("layers.Dense(1)", "binary", "2.0", False),
        ("layers.Dense(6)", "categorical", "2.0", False),
        ("layers.Dense(6)", "binary", "2.4", False),
    ],
)
def test_accuracy_by_the_loss(last, loss, era, is_finding):
    program = f"{IMPORTS}model = keras.Sequential([{last}])\n"
    program += f"model.compile('sgd', '{loss}_crossentropy', metrics=['acc'])"
    assert findings(program, "--from", era) == [("accuracy-kind", "safe")] * is_finding
