import pytest
from programs import IMPORTS, WIRED, subclass
from workspace import findings, fixed

HEAD = "import tensorflow as tf\nfrom tensorflow.keras import callbacks, metrics\n"
CALLBACK = "class Mine(callbacks.Callback):\n    def {}(self, model):\n        {}"


@pytest.mark.parametrize(
    ("era", "before", "after"),
    [
        ("2.4", "callbacks.EarlyStopping('val_auc')", "('val_auc', mode='min')"),
        ("2.15", "callbacks.EarlyStopping('val_auc')", "('val_auc', mode='max')"),
        ("2.15", "callbacks.ReduceLROnPlateau('val_a_accuracy', mode='auto')", "mode='max')"),
        ("2.15", "callbacks.ModelCheckpoint('m.keras', 'val_a_loss')", "mode='min')"),
        ("2.15", "callbacks.ReduceLROnPlateau(epsilon=0.1)", "(min_delta=0.1)"),
        ("1.15", "callbacks.TensorBoard('logs', batch_size=3, write_grads=False)", "('logs')"),
        ("2.15", "callbacks.History().model = net", "callbacks.History().set_model(net)"),
        ("2.15", CALLBACK.format("set_model", "self.model = model"), ".set_model(self, model)"),
        (
            "2.15",
            "callbacks.LearningRateScheduler(tf.keras.optimizers.schedules.CosineDecay(1.0, 9))",
            "lambda epoch: float(tf.keras.optimizers.schedules.CosineDecay(1.0, 9)(epoch))",
        ),
        (
            "2.15",
            "for m in tf.keras.Sequential().metrics:\n    m.reset_states()",
            "m.reset_state()",
        ),
        (
            "2.15",
            "d = {'a': metrics.Mean()}\nfor m in d.values():\n    m.reset_states()",
            "state()",
        ),
        (
            "2.15",
            "class M(metrics.Mean):\n    def reset_states(self):\n        super().reset_states()",
            "def reset_state(self):\n        super().reset_state()",
        ),
        (
            "2.15",
            "class Mine(metrics.Metric):\n    def __init__(self, n):\n        super().__init__(n)",
            "__init__(name=n)",
        ),
    ],
)
def test_spellings(era, before, after):
    assert after in fixed(f"{HEAD}{before}\n", "--from", era)


@pytest.mark.parametrize(
    "program",
    [
        "callbacks.EarlyStopping('val_loss', restore_best_weights=False)",
        "callbacks.EarlyStopping('val_accuracy')",
        "callbacks.EarlyStopping('val_f1', mode='max')",
        "callbacks.LearningRateScheduler(lambda epoch: 0.1 * 0.5**epoch)",
        "class Trainer:\n    def __init__(self, model):\n        self.model = model",
        CALLBACK.format("on_train_end", "print(self.params['epochs'])"),
        CALLBACK.format("on_batch_end", "print(logs['loss'])"),
        "class Mine(metrics.Mean):\n    def __init__(self, name):\n        super().__init__(name)",
    ],
)
def test_look_alikes_are_left(program):
    assert findings(HEAD + program, "--from", "2.15") == []


def test_with_no_era_only_what_raises_today_is_reported():
    assert findings(HEAD + "callbacks.EarlyStopping('val_auc', restore_best_weights=True)") == []
    assert findings(HEAD + "callbacks.EarlyStopping('val_a_loss')") == [("monitor-mode", "safe")]


@pytest.mark.parametrize("read", ["self.params['samples']", "self.validation_data"])
def test_what_a_callback_is_no_longer_told_is_reported(read):
    program = HEAD + CALLBACK.format("on_train_end", f"print({read})")
    assert [grade for _, grade in findings(program)] == [None]


def test_a_lambda_callback_still_takes_on_batch_end():
    before = "keras.callbacks.LambdaCallback(on_batch_end=print)"
    assert fixed(IMPORTS + WIRED + before, "--from", "2.4") == IMPORTS + WIRED + before
    assert findings(IMPORTS + WIRED + before, "--from", "2.4") == []


@pytest.mark.parametrize(("monitor", "is_given_a_mode"), [("acc", True), ("accuracy", False)])
def test_a_monitor_that_is_never_logged(monitor, is_given_a_mode):
    program = f"{IMPORTS}{WIRED}model.compile('sgd', 'mse', metrics=['accuracy'])\n"
    program += f"keras.callbacks.EarlyStopping('val_{monitor}')"
    assert ("mode='max'" in fixed(program, "--from", "2.4")) == is_given_a_mode


def test_a_subclass_that_calls_monitor_op_is_reported():
    text = (
        "class Stop(keras.callbacks.EarlyStopping):\n"
        "    def on_epoch_end(self, epoch, logs):\n"
        "        self.monitor_op(logs['loss'], self.best)"
    )
    assert findings(
        {"main.py": IMPORTS + text, "requirements.txt": "tensorboard"}, "--from", "2.4"
    ) == [("monitor-mode", None)]


def test_a_logged_number_is_made_a_float_without_item():
    hook = (
        "def on_epoch_end(self, epoch, logs):\n    for name, value in logs.items():\n        f({})"
    )
    old, new = (
        subclass(hook.format(x), "keras.callbacks.Callback")
        for x in ("value.item()", "float(value)")
    )
    assert fixed(IMPORTS + old, "--from", "1.15") == IMPORTS + new
