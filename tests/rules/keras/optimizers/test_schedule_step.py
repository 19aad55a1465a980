import pytest
from programs import WITH_LAYERS
from workspace import findings

SCHEDULE = "class S(keras.optimizers.schedules.LearningRateSchedule):\n    def __call__(self, n):\n"


@pytest.mark.parametrize(
    "lines",
    [
        SCHEDULE + "        return table[n // 10]",
        SCHEDULE + "        return tf.sqrt(tf.cast(n, tf.float32))",
    ],
)
def test_a_schedule_that_works_on_an_integer_is_left(lines):
    assert findings(WITH_LAYERS + lines) == []


def test_the_era_tells_that_a_step_was_a_float():
    program = WITH_LAYERS + SCHEDULE + "        return n * self.rate"
    assert findings(program, "--from", "2.4") == [("schedule-step", "safe")]
    assert findings(program, "--from", "2.15") == []
