import pytest
from programs import BARE_NAMES, IMPORTS
from workspace import findings, fixed

OLD = ("--from", "2.15")
ONE = "import numpy as np\nfrom tensorflow import keras\nmodel = keras.Sequential()\n"
TWO = """\
from tensorflow import keras
x = keras.Input((2,))
model = keras.Model(x, [keras.layers.Dense(1, name="b")(x), keras.layers.Dense(1, name="a")(x)])
"""
SUBCLASS = """\
from tensorflow import keras
class Net(keras.Model):
    def call(self, x, training=None):
        return x, -x
model = Net()
"""
CALLBACK = ONE + "class Log(keras.callbacks.Callback):\n    def on_epoch_end(self, epoch, logs):\n"


@pytest.mark.parametrize(
    ("head", "before", "after"),
    [
        (ONE, "model.compile('sgd', 'mse', 'mae')", "model.compile('sgd', 'mse', metrics=['mae'])"),
        (TWO, "model.compile(metrics=['mae'])", "model.compile(metrics=[['mae']] * 2)"),
        (SUBCLASS, "model.compile(metrics=['mae'])", "model.compile(metrics=[['mae']] * 2)"),
        (TWO, "model.compile('sgd', 'mse', ['mae'])", "metrics=[['mae']] * 2)"),
        (
            TWO,
            "model.compile(loss={'a': f, 'b': g}, loss_weights={'a': 2.0})",
            "loss_weights=[1.0, 2.0]",
        ),
        (
            TWO,
            "model.compile(metrics=['mae'])\nprint(model.evaluate(x))",
            "tf_legacy.results_in_order(model, model.evaluate(x, return_dict=True))",
        ),
        (
            ONE,
            "model.fit_generator(generator=g, nb_val_samples=3, pickle_safe=True)",
            "model.fit(x=g, validation_steps=3)",
        ),
        (
            ONE,
            "model.predict_generator(g, 3, None, 10, 2)",
            "model.predict(g, steps=3, callbacks=None, verbose=0)",
        ),
        (ONE, "model.fit(x, y, nb_epoch=3, workers=2)", "model.fit(x, y, epochs=3)"),
        (ONE, "model.fit_generator(g, np.ceil(n))", "steps_per_epoch=int(np.ceil(n))"),
        (
            ONE,
            "model.add(keras.layers.Dense(n, 'softmax'))\nmodel.predict_classes(x, 8, 1)",
            "model.predict(x, 8, 1).argmax(axis=-1)",
        ),
        (
            ONE,
            "model.add(keras.layers.Dense(3))\nif b:\n    model.add(keras.layers.Dense(1))\n"
            "model.predict_classes(x)",
            "tf_legacy.predict_classes(model, x)",
        ),
        (ONE, "def g():\n    yield [[a, b], y]\nmodel.fit(g())", "yield ((a, b), y)"),
        (ONE, "model.predict([a, b] for a, b in z)", "(tuple([a, b]),) for a, b in z"),
        (
            ONE,
            "def g(two):\n    x = [a, b] if two else a\n    yield x, y\nmodel.fit(g(c))",
            "yield tuple(x) if isinstance(x, list) else x, y",
        ),
        (ONE, "h = model.fit(x)\nprint(h.history['lr'])", "h.history['learning_rate']"),
        (CALLBACK, "        print(logs['lr'])", "logs['learning_rate']"),
        (
            ONE,
            "model.compile(metrics=['accuracy', 'mae'])\nh = model.fit(x).history\n"
            "for key in ('val_acc', 'mean_absolute_error'):\n    print(h[key])",
            "metrics=['acc', 'mean_absolute_error']",
        ),
        (
            ONE,
            "model.compile(metrics=['accuracy'])\n"
            "keras.callbacks.ModelCheckpoint('{val_acc:.2f}.keras')",
            "metrics=['acc']",
        ),
    ],
)
def test_what_raises_or_is_deprecated_is_fixed_with_no_era(head, before, after):
    assert after in fixed(f"{head}{before}\n")


def test_compiled_metrics_by_keyword():
    program = f"{SUBCLASS}model.compiled_metrics.update_state(y_true=a, y_pred=b)\n"
    assert "model.compute_metrics(None, y=a, y_pred=b)" in fixed(program, "--from", "2.15")


@pytest.mark.parametrize(
    "program",
    [
        TWO + "model.compile('sgd', 'mse', metrics=['mae', 'mse'])",
        TWO + "model.compile('sgd', ['mse', 'mae'], loss_weights={'a': 1.0, 'b': 2.0})",
        TWO + "model.compile(metrics=[['mae'], ['mse']])\nprint(model.evaluate(x))",
        ONE + "model.compile(metrics=['mae'])\nprint(model.metrics_names)",
        ONE + "model.compile(metrics=['mae'])\nmodel.compile()",
        CALLBACK + "        print(logs.get('lr'))",
    ],
)
def test_a_silent_change_needs_the_era(program):
    assert findings(program) == []
    assert [grade for _, grade in findings(program, *OLD)] == ["safe"]


@pytest.mark.parametrize(
    "program",
    [
        TWO + "model.compile('sgd', 'mse', metrics={'a': 'mae'})\nprint(model.evaluate(x))",
        TWO + "model.compile('sgd', 'mse', metrics=[['mae'], ['mse']])\nmodel.evaluate(x)",
        TWO + "model.compile('sgd', {'a': f, 'b': g}, loss_weights={'a': 1.0, 'b': 2.0})",
        ONE + "model.compile('sgd', 'mse', metrics=['mae', 'mse'])\nprint(model.evaluate(x))",
        ONE + "if a:\n    model.compile(metrics=['mae'])\nelse:\n    model.compile()",
        ONE + "model.fit(g, steps_per_epoch=int(n / 2), validation_steps=n // 2)",
        ONE + "model.fit([a, b], y, class_weight={0: 2.0}, validation_data=[[a, b], y])",
        ONE + "config = {'lr': 1}\nprint(config['lr'])",
        ONE + "def score(classifier):\n    return classifier.predict_proba(x)",
        ONE + "import re\nre.compile('a', 1, 2)",
        CALLBACK + "        logs['lr'] = 1\nprint(model.fit(x, callbacks=c).history['lr'])",
        ONE + "model.compile(metrics=['accuracy'])\nh = model.fit(x).history\n"
        "print(h['acc'] if 'acc' in h else h['accuracy'])",
    ],
)
def test_look_alikes_are_left(program):
    assert findings(program, *OLD) == []


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (TWO + "model.compile('sgd', {'a': 'mse'})", ("multi-output-loss", None)),
        ("import keras\nkeras.Model().predict_generator(g, 3, 10)", ("fit-generator", None)),
        (ONE + "model.fit_generator(*args)", ("fit-generator", None)),
        (ONE + "def go(net):\n    net.fit_generator(g)", ("fit-generator", "unsafe")),
        (ONE + "model.compile('sgd', 'cosine_proximity')", ("loss-string", None)),
        (ONE + "model.fit(x, class_weight={'a': {0: 1}})", ("class-weight-list", None)),
        (SUBCLASS + "print(model.fit(x).history['output_1_loss'])", ("history-key", None)),
        (SUBCLASS + "print(model.compiled_metrics.metrics)", ("compiled-loss", None)),
    ],
)
def test_what_cannot_be_known_is_reported(program, expected):
    assert findings(program) == [expected]


def test_a_key_read_in_another_file_renames_the_metric():
    files = {
        "main.py": ONE
        + "import plot\nmodel.compile(metrics=['accuracy'])\nplot.show(model.fit(x))",
        "plot.py": "def show(run):\n    print(run.history['val_acc'])\n",
    }
    assert "metrics=['acc']" in fixed(files)


@pytest.mark.parametrize(
    ("then", "is_changed"), [("return self.metrics", True), ("self.mean.update_state(loss)", False)]
)
def test_compute_loss_is_logged_unless_the_step_does_that(then, is_changed):
    text = f"""
        from tensorflow import keras
        class Net(keras.Model):
            def train_step(self, data):
                loss = self.compute_loss(y=data, y_pred=self(data))
                {then}
        """
    assert ("compute_loss(self, y=data, y_pred=self(data))" in fixed(text, *OLD)) == is_changed


@pytest.mark.parametrize(("keys", "is_changed"), [("ba", True), ("ab", False)])
def test_the_losses_of_a_dict_of_outputs_keep_their_order(keys, is_changed):
    outputs = f"{{'{keys[0]}': x, '{keys[1]}': x}}"
    text = f"{TWO}m = keras.Model(x, {outputs})\nm.compile('sgd', 'mse')\nprint(m.evaluate(d))\n"
    assert ("results_in_order" in fixed(text, *OLD)) == is_changed


def test_a_sparse_loss_object_shows_that_labels_are_flat():
    text = """def hits(labels, scores):
    return labels[:, 0] - scores[:, 0]
model.add(keras.layers.Dense(3))
model.compile("sgd", keras.losses.SparseCategoricalCrossentropy(), metrics=[] + [hits])
"""
    assert findings(ONE + text, *OLD) == [("flat-labels", "safe")]


def test_a_metric_named_by_its_class_keeps_its_key():
    text = "model.compile(metrics=['AUC', 'Recall'])\nmodel.fit(x).history['auc']\n"
    assert "metrics=['auc', 'Recall']" in fixed(ONE + text)


def test_metrics_from_a_dict_of_options_are_given_to_each_output():
    before = (
        "c = dict(loss='mse', metrics=['mae', 'mse'], optimizer='sgd')\n"
        "x = Input((1,))\nModel(x, [x, x]).compile(**c)"
    )
    assert "metrics=[c['metrics']] * 2," in fixed(f"{BARE_NAMES}{before}\n", "--from", "2.4")


def test_metrics_that_a_function_compiles_away_are_found():
    text = (
        "model = keras.Sequential()\nmodel.compile('sgd', 'mse', metrics=['mae'])\n"
        "def tune():\n    model.compile('sgd', 'mse')"
    )
    assert findings(IMPORTS + text, "--from", "2.4") == [("stale-metrics", "safe")]
