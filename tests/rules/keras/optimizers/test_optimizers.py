import pytest
from programs import BARE_NAMES, WITH_LAYERS
from workspace import findings, fixed

TF = """\
import tensorflow as tf
from tensorflow.keras import optimizers
model = tf.keras.Sequential()
"""
STANDALONE = "import keras\nfrom keras import optimizers\nmodel = keras.Sequential()\n"
MAKE = "def make():\n    return tf.keras.Sequential()\nadam = optimizers.Adam()\n"


@pytest.mark.parametrize(
    ("era", "program", "after"),
    [
        ("2.4", TF + "{'a': optimizers.Adam}[name](lr=0.1)", "[name](learning_rate=0.1)"),
        ("2.15", TF + "optimizers.legacy.Adam(lr=0.1)", "optimizers.Adam(learning_rate=0.1)"),
        ("2.15", TF + "optimizers.experimental.RMSprop(0.1)", "optimizers.RMSprop(0.1)"),
        ("2.15", TF + "optimizers.Adam(0.1, jit_compile=False)", "optimizers.Adam(0.1)"),
        ("2.15", TF + "optimizers.Lion()", "Lion(learning_rate=0.0001)"),
        (
            "2.15",
            "from tensorflow.keras.optimizers.legacy import SGD\nSGD(lr=0.1, decay=d)",
            "InverseTimeDecay(0.1, 1, d))",
        ),
        (
            "2.15",
            "from tensorflow.keras.optimizers.legacy import RMSprop\nRMSprop(lr=0.1)",
            "from tf_legacy import Keras2RMSprop\nKeras2RMSprop(learning_rate=0.1)",
        ),
        (
            "2.4",
            TF + "{'r': optimizers.RMSprop}[n](lr=0.1)",
            "LegacyRMSprop}[n](learning_rate=0.1)",
        ),
        (
            "1.15",
            STANDALONE + "optimizers.SGD(0.1, 0.9, 0.5, True)",
            "InverseTimeDecay(0.1, 1, 0.5), 0.9, nesterov=True)",
        ),
        (
            "1.15",
            STANDALONE + "optimizers.Adam(0.1, 0.9, 0.99, None, 0.0, True)",
            "Adam(0.1, 0.9, 0.99, 1e-7, amsgrad=True)",
        ),
        (
            "1.15",
            STANDALONE + "optimizers.Adadelta(epsilon=None, decay=0.5)",
            "Adadelta(learning_rate=optimizers.schedules.InverseTimeDecay(1.0, 1, 0.5))",
        ),
        (
            "1.15",
            STANDALONE + "optimizers.Nadam(epsilon=None, clipnorm=1.0)",
            "LegacyNadam(global_clipnorm=1.0, learning_rate=0.002)",
        ),
        ("2.4", TF + "model.compile(loss='mse')", "optimizer=Keras2RMSprop()"),
        (
            "2.4",
            TF + "name = 'RMSprop'\nmodel.compile(name, 'mse')",
            "Keras2RMSprop() if name == 'RMSprop' else name",
        ),
        ("2.4", TF + "hasattr(model.optimizer, 'lr')", "hasattr(model.optimizer, 'learning_rate')"),
        (
            "2.4",
            TF + "optimizers.SGD().minimize(f, var_list=v)",
            "loss_value = f()\noptimizers.SGD().apply_gradients(zip(tape.gradient(loss_value",
        ),
        (
            "2.4",
            TF + MAKE + "for fold in folds:\n    m = make()\n    m.compile(adam)\n    m.fit(x)",
            "m.compile(tf_legacy.sibling_optimizer(adam))",
        ),
        (
            "2.4",
            TF
            + MAKE
            + "def run():\n    m = make()\n    m.compile(adam)\n    m.fit(x)\nrun()\nrun()",
            "m.compile(tf_legacy.sibling_optimizer(adam))",
        ),
    ],
)
def test_spellings(era, program, after):
    assert after in fixed(program + "\n", "--from", era).replace("\n\n", "\n")


@pytest.mark.parametrize(
    ("era", "program"),
    [
        ("2.15", TF + "optimizers.RMSprop(0.1)\nmodel.compile('rmsprop', 'mse')"),
        ("2.4", TF + "optimizers.RMSprop(0.1, momentum=0.9)\noptimizers.Adagrad(0.1)"),
        ("1.15", TF + "optimizers.Adadelta()\noptimizers.SGD(clipnorm=1.0)"),
        ("2.4", TF + "def show(args):\n    print(args.lr)"),
        ("2.4", TF + "o = other.optimizer\nr = o.lr if hasattr(o, 'lr') else o.learning_rate"),
        ("2.4", TF + "tf.compat.v1.train.AdamOptimizer().minimize(f)"),
        ("2.4", TF + MAKE + "a, b = make(), make()\na.compile(adam)\nb.compile(adam)\na.fit(x)"),
        ("2.4", TF + MAKE + "a = make()\na.compile(adam)\na.fit(x)\na.compile(adam)\na.fit(x)"),
        (
            "2.4",
            TF + MAKE + "def run(o):\n    m = make()\n    m.compile(o)\n    m.fit(x)\n"
            "for _ in r:\n    run(optimizers.Adam())",
        ),
    ],
)
def test_look_alikes_are_left(era, program):
    assert findings(program, "--from", era) == []


def subclass(base, *methods):
    body = "".join(f"    def {method}:\n        pass\n" for method in methods)
    return f"{TF}class Mine(optimizers.{base}):\n{body}"


@pytest.mark.parametrize(
    ("program", "rule"),
    [
        (subclass("Optimizer", "get_updates(self, loss, params)"), "get-updates"),
        (subclass("Optimizer", "update_step(self, gradient, variable)"), "optimizer-subclass"),
        (subclass("Adam", "_resource_apply_dense(self, grad, var)"), "optimizer-subclass"),
        (
            subclass("Optimizer", "_create_slots(s, v)", "_distributed_apply(s)"),
            "optimizer-subclass",
        ),
        (TF + "optimizers.SGD(clipnorm=1.0, clipvalue=0.5)", "optimizer-clipping"),
        (TF + "optimizers.SGD(tf.Variable(0.1))", "optimizer-arguments"),
        (TF + "model.optimizer.get_updates(loss, weights)", "missing-name"),
        (TF + "model.optimizer._get_hyper('beta_1')", "optimizer-members"),
        (TF + "model.optimizer.beta_1.assign(0.5)", "optimizer-members"),
        (TF + "model.compile(tf.compat.v1.train.RMSPropOptimizer(0.1))", "tf-train-optimizer"),
    ],
)
def test_what_cannot_be_rewritten_is_reported(program, rule):
    assert findings(program) == [(rule, None)]


def test_old_code_that_imports_keras_itself_may_have_had_the_old_defaults():
    program = STANDALONE + "model.fit_generator(g)\noptimizers.Adadelta()"
    assert ("optimizer-defaults", "unsafe") in findings(program)


def test_another_script_can_still_load_the_model(workspace):
    loader = "import keras\nkeras.models.load_model('m.keras')\n"
    workspace.write({"main.py": TF + "model.compile('rmsprop', 'mse')\n", "use.py": loader})
    after = workspace.fix("--from", "2.4").read("use.py")
    assert "custom_objects={'Keras2RMSprop': Keras2RMSprop}" in after


SCALED = "g = optimizer.get_unscaled_gradients(s)\n{}optimizer.apply_gradients(zip(g, w))"


@pytest.mark.parametrize(
    ("lines", "grade"),
    [
        (SCALED.format(""), "safe"),
        (SCALED.format("g = [tf.clip_by_norm(e, 1) for e in g]\n"), None),
    ],
)
def test_unscaling_is_dropped_unless_the_gradients_are_used_between(lines, grade):
    assert findings(WITH_LAYERS + lines) == [("loss-scaling", grade)]


@pytest.mark.parametrize("given", ["'nadam'", "optimizers.Nadam()"])
def test_the_nadam_of_2_15_is_reported(given):
    [(_, fix)] = findings(f"{BARE_NAMES}Model().compile({given})\n", "--from", "2.15")
    assert fix is None
