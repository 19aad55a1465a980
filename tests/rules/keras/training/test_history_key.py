import pytest
from programs import IMPORTS, WIRED, WITH_LAYERS
from workspace import findings, fixed, source


def test_a_key_is_followed_into_a_row_of_a_table():
    text = source("""
        import keras
        table = pd.DataFrame(keras.Sequential().fit(x).history)
        print(table.loc[best]['lr'])
    """)
    assert fixed(text, "--from", "2.15") == text.replace("'lr'", "'learning_rate'")


@pytest.mark.parametrize(
    ("line", "is_finding"),
    [
        ("loss, accuracy = run.history.values()", True),
        ("list(run.history.keys())[1]", True),
        ("dict(zip(run.history.keys(), run.history.values()))", False),
    ],
)
def test_the_history_is_sorted(line, is_finding):
    found = findings(f"{IMPORTS}{WIRED}run = model.fit(a)\n{line}", "--from", "2.4")
    assert found == [("history-key", None)] * is_finding


OWN_RATE = """
class Decay(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs): logs["lr"] = 1
keras.Sequential().fit(x, callbacks=[{}]).history["lr"]
"""


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (OWN_RATE.format("keras.callbacks.ReduceLROnPlateau()"), ("history-key", "safe")),
        (OWN_RATE.format("Decay()"), None),
        (OWN_RATE.format("*others"), None),
    ],
)
def test_the_rate_is_renamed_unless_a_callback_may_log_it(lines, found):
    assert findings(WITH_LAYERS + lines, "--from", "2.15") == [found] * bool(found)
