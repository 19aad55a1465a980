import pytest
from workspace import findings, fixed

HEAD = "from tensorflow import keras\nmodel = keras.Sequential()\n"


@pytest.mark.parametrize(
    "metric", ["'mae'", "keras.metrics.AUC()", "keras.metrics.binary_accuracy", "lambda a, b: a"]
)
def test_a_bare_metric_is_put_in_a_list(metric):
    assert f"metrics=[{metric}])" in fixed(f"{HEAD}model.compile(metrics={metric})\n")


def test_a_metric_that_is_only_sometimes_bare_is_wrapped_where_it_is_written():
    program = HEAD + "def go(m):\n    model.compile(metrics=m)\ngo('mae')\ngo(['mse'])\n"
    assert fixed(program) == program.replace("'mae'", "['mae']")


def test_a_model_from_elsewhere_is_an_assumption():
    program = HEAD + "def go(net):\n    net.compile(weighted_metrics='mae')\n"
    assert findings(program) == [("bare-metrics", "unsafe")]


@pytest.mark.parametrize("metrics", ["['mae']", "None", "{'a': 'mae'}", "('mae',)", "load()"])
def test_containers_are_left(metrics):
    assert findings(f"{HEAD}model.compile(metrics={metrics})\n") == []


def test_a_string_that_stands_for_a_default_is_no_metric():
    program = """
        import keras
        class Task(keras.Model):
            def compile(self, metrics="auto"):
                if metrics == "auto":
                    metrics = ["mae"]
                super().compile(metrics=metrics)
        Task().compile()
    """
    assert findings(program) == []
    assert findings(program + "    Task().compile('mse')") == [("bare-metrics", None)]


@pytest.mark.parametrize(
    ("test", "expected"),
    [("hasattr(given[0], '__len__')", []), ("first_only", [("bare-metrics", None)])],
)
def test_an_item_that_is_passed_after_a_look_at_its_type_is_not_taken_for_bare(test, expected):
    choice = f"if {test}:\n    chosen = given[0]\nelse:\n    chosen = given\n"
    assert findings(f"{HEAD}given = ['mae']\n{choice}model.compile(metrics=chosen)") == expected
