from programs import EAGER, IMPORTS, TF1_PIN
from workspace import findings, source


def test_a_generator_without_shapes_that_feeds_a_model_is_reported():
    text = "tf.data.Dataset.from_generator(rows, 'float32').map(lambda x: model(x))"
    assert ("python-result", None) in findings(
        {"main.py": EAGER + source(text), "requirements.txt": TF1_PIN}
    )


def test_a_metric_is_followed_through_a_variable():
    text = (
        "def auc(a, b):\n    return tf.py_function(score, [b], tf.float32)\n"
        "scores = [auc]\nkeras.Sequential().compile('sgd', 'mse', metrics=scores)"
    )
    found = findings(IMPORTS + text, "--from", "2.4")
    assert found == [("python-result", "safe"), ("xla-by-default", "safe")]
