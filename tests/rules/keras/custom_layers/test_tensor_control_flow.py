import pytest
from programs import IMPORTS, in_call
from workspace import findings, fixed


@pytest.mark.parametrize(
    "line",
    [
        "return halve(x)",
        "return x if self.step > 9 else -x",
        "for i in range(tf.shape(x)[1]): x += i",
        "for i in tf.range(3): x += 1",
        "return x / len(x)",
        "return x / float(tf.size(x))",
        "return x if training and tf.random.uniform([]) < 0.5 else -x",
    ],
)
def test_python_on_a_tensor_is_converted(line):
    assert "    @tf_legacy.with_autograph\n    def call(" in fixed(in_call(line))


@pytest.mark.parametrize(
    "program",
    [
        in_call("return x if training else -x"),
        in_call("return x if x.shape[1] > 1 and len(x.shape) == 2 else -x"),
        in_call("return x if self.step is None else -x"),
        in_call("return x[0] if isinstance(x, list) and len(x) == 1 else x * 2"),
        in_call("for part in x: print(part)"),
        in_call("return halve(x)", "@tf.function"),
        in_call("return halve(x)", then="Mine()(tf.ones(2))"),
        in_call("return halve(x)", then="keras.Sequential([Mine()]).compile(run_eagerly=True)"),
    ],
)
def test_what_needs_no_conversion_is_left(program):
    assert findings(program) == []


def test_the_conversion_goes_below_other_decorators():
    after = fixed(in_call("return halve(x)", "@logged"))
    assert "    @logged\n    @tf_legacy.with_autograph\n    def call(" in after


def test_a_loss_in_another_file_is_converted(workspace):
    loss = IMPORTS + "def error(a, b):\n    return b if a[0] > 0 else -b\n"
    main = IMPORTS + "from losses import error\nkeras.Sequential().compile(loss=error)\n"
    workspace.write({"losses.py": loss, "main.py": main}).fix()
    assert "with_autograph\ndef error" in workspace.read("losses.py")
