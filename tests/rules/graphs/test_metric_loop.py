import pytest
from workspace import findings, fixed, source

HEAD = """
import functools
import tensorflow as tf
from tensorflow.keras import metrics
data = tf.data.Dataset.range(6).batch(2)
"""
UPDATE = """
def update(m, x):
    m.update_state(x)
    return m
"""


def program(text):
    return source(HEAD) + source(text)


def grades(text):
    return [fix for rule, fix in findings(program(text)) if rule == "metric-loop"]


# Each prints the same under tf.function after the fix as it did eagerly before.
FIXED = {
    "wrapped by a call": """
        def mean_of(scale):
            m = metrics.Mean()
            for x in data:
                m(x * scale)
            return m.result()
        run = tf.function(mean_of)
        """,
    "in a callee that is called twice": """
        def mean_of(x):
            m = metrics.Mean()
            m.update_state(x)
            return m.result()
        @tf.function(autograph=True)
        def run(scale):
            return mean_of(scale) + 10 * mean_of(scale + 1)
        """,
    "one name in two functions": """
        @tf.function
        def total(x):
            m = metrics.Sum()
            m([x, x])
            return m.result()
        @tf.function
        def run(x):
            m = metrics.Mean()
            m([x, x])
            return m.result() + total(x)
        """,
    "one name twice in a function": """
        @tf.function
        def run(x):
            m = metrics.Sum()
            first = m([x, x])
            m = metrics.Mean()
            return first + 10 * m([x, x])
        """,
    "inline, twice": """
        @tf.function
        def run(x):
            return metrics.Sum()([x, x]) + 10 * metrics.Sum()([x])
        """,
    "unpacked": """
        @tf.function
        def run(x):
            a, b = metrics.Sum(), metrics.Mean()
            return a([x, x]) + 10 * b([x, x])
        """,
    "a dict": """
        @tf.function
        def run(x):
            both = {"sum": metrics.Sum(), "mean": metrics.Mean()}
            return both["sum"]([x, x]) + 10 * both["mean"]([x, x])
        """,
    "a comprehension": """
        @tf.function
        def run(x):
            heads = [metrics.Sum() for _ in range(2)]
            return heads[0](x) + 10 * heads[1](x + 1)
        """,
    "a factory, called twice": """
        def make(name):
            return metrics.Sum(name=name)
        @tf.function
        def run(x):
            a = make("a")
            b = make("b")
            a(x)
            return a.result() + 10 * b(x + 1)
        """,
    "an argument that is defined later": """
        @tf.function
        def run(x):
            m = metrics.Precision(thresholds=LIMIT)
            return m([1, 0], [0.9, 0.3 * x])
        LIMIT = 0.4
        """,
    "a closure": """
        def scorer(limit):
            @tf.function
            def score(x):
                m = metrics.Precision(thresholds=limit)
                return m([1, 0], [0.9, 0.3 * x])
            return score
        run = scorer(0.4)
        """,
    "an attribute": """
        class Runner:
            def __init__(self):
                self.m = None
            @tf.function
            def __call__(self, x):
                self.m = metrics.Sum()
                return self.m(x)
        run = Runner()
        """,
    "made and rebound per epoch": UPDATE.replace("\n", "\n        ")
    + """
        @tf.function
        def run(scale):
            total = 0.0
            for _ in tf.range(2):
                m = metrics.Sum()
                for x in data:
                    m = update(m, x * scale)
                total += m.result()
            return total
        """,
    "rebound in a branch, by keyword": UPDATE.replace("\n", "\n        ")
    + """
        @tf.function
        def step(m, x):
            if tf.reduce_sum(x) > 0:
                m = update(x=x, m=m)
            return m.result()
        def run(x):
            return step(metrics.Sum(), tf.constant(x))
        """,
    "a list, rebound through two helpers": """
        def inner(all, x):
            all[0].update_state(x)
            return all
        def outer(all, x):
            all = inner(all, x)
            return x, all
        @tf.function
        def step(all, n):
            for i in range(n):
                seen, all = outer(all, i)
            return all[0].result()
        def run(x):
            return step([metrics.Sum()], tf.constant(x + 2))
        """,
    "an own metric": """
        class Total(metrics.Metric):
            def __init__(self):
                super().__init__()
                self.total = self.add_weight(name="total", shape=(), initializer="zeros")
            def update_state(self, x):
                self.total.assign_add(tf.cast(x, "float32"))
            def result(self):
                return self.total + 0
        @tf.function
        def run(x):
            return Total()(x)
        """,
    "a marked write": """
        @tf.function
        def run(x):
            out = tf.TensorArray(tf.int32, 2)
            for i in tf.range(2):
                out.write(i, i + x).mark_used()
            return tf.reduce_sum(out.stack())
        """,
}


@pytest.mark.parametrize("name", FIXED)
def test_the_fix_is_safe_and_leaves_nothing(name):
    assert set(grades(FIXED[name])) == {"safe"}
    assert findings(fixed(program(FIXED[name]))) == []


@pytest.mark.tensorflow
@pytest.mark.parametrize("name", FIXED)
def test_the_graph_gives_what_eager_code_gave(name, workspace, tensorflow):
    def run_today(text):
        return tensorflow("today").result(workspace.write(text).folder)

    report = 'import json; print("RESULT", json.dumps([float(run(n)) for n in (1, 2, 1)]))\n'
    before = program(FIXED[name]) + report
    eager = "import tensorflow as tf; tf.config.run_functions_eagerly(True)\n"
    assert run_today(fixed(before)) == run_today(eager + before)


@pytest.mark.parametrize(
    "text",
    [
        """
        @tf.function
        def run(limit):
            m = metrics.Precision(thresholds=limit)
            return m([1], [0.5])
        """,
        """
        @tf.function
        def run(x):
            kept = []
            for i in range(2):
                m = metrics.Mean()
                kept.append(m)
            return kept[0](x)
        """,
        """
        @tf.function
        def run(x):
            last = None
            for i in range(2):
                m = metrics.Mean()
                m(x + i)
                if last is None:
                    last = m
            return last.result()
        """,
        """
        def pick(m, other, flag):
            return other if flag else m
        @tf.function
        def run(m, other, flag):
            for x in data:
                m = pick(m, other, flag)
        run(metrics.Mean(), metrics.Mean(), True)
        """,
        """
        m = metrics.Mean()
        @tf.function
        def run(x):
            m.update_state(x)
            return x, m
        """,
        "data.map(lambda x: metrics.Mean()(x))\n",
        """
        @tf.function
        def run(x, kind=metrics.Mean):
            return kind()(x)
        run(1.0)
        """,
        """
        class Scorer:
            def __init__(self):
                self.limit = 0.5
            def tighten(self):
                self.limit = 0.9
            @tf.function
            def score(self, a, b):
                return metrics.Precision(self.limit)(a, b)
        """,
        """
        def fill(out):
            out.write(0, 1.0)
        @tf.function
        def run():
            out = tf.TensorArray(tf.float32, 1)
            fill(out)
            return out.stack()
        """,
    ],
)
def test_what_cannot_be_fixed_is_reported(text):
    assert grades(text) == [None]


@pytest.mark.parametrize(
    "text",
    [
        """
        @tf.function
        def run():
            out = tf.TensorArray(tf.float32, 2)
            out.unstack([1.0, 2.0])
            return out.stack()
        """,
        """
        strategy = tf.distribute.MirroredStrategy()
        @tf.function
        def run(x):
            return metrics.Mean()(x)
        """,
    ],
)
def test_a_fix_that_assumes_is_unsafe(text):
    assert grades(text) == ["unsafe"]


@pytest.mark.parametrize(
    "text",
    [
        """
        class Runner:
            m = None
            @tf.function
            def run(self, x):
                if self.m is None:
                    self.m = metrics.Mean()
                if not hasattr(self, "other"):
                    self.other = metrics.Mean()
                return self.m(x)
        """,
        """
        known = {}
        @tf.function
        def run(name, x):
            if name not in known:
                known[name] = metrics.Mean()
            return known[name](x)
        """,
        """
        @functools.lru_cache()
        def shared():
            return metrics.Mean()
        @tf.function
        def run(x):
            return shared()(x)
        """,
        """
        @tf.function
        def run(x, m=None):
            if m is None:
                m = metrics.Mean()
            return m(x)
        run(1.0, metrics.Mean())
        """,
        UPDATE
        + """
@tf.function
def run(m, epochs):
    for i in range(epochs):
        m = update(m, i)
    for i in [1, 2]:
        m = update(m, i)
    return m.result()
run(metrics.Mean(), 2)
""",
        """
        tf.config.run_functions_eagerly(True)
        @tf.function
        def run(x):
            return metrics.Mean()(x)
        """,
        """
        def score(x):
            return metrics.Mean()(x)
        @tf.function
        def run(x):
            return tf.py_function(score, [x], tf.float32)
        """,
        """
        out = tf.TensorArray(tf.float32, 1)
        out.write(0, 1.0).mark_used()
        """,
        """
        @tf.function
        def run(log):
            log.write("traced")
        """,
    ],
)
def test_code_that_works_is_left_alone(text):
    assert findings(program(text)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            """
            class Tracker:
                def __init__(self):
                    self.mean = metrics.Mean()
                @tf.function
                def run(self, x):
                    self.mean = metrics.Mean()
                    return self.mean(x)
            """,
            "x):\n        self.mean.reset_state()\n        return",
        ),
        (
            """
            @tf.function
            def run():
                m = metrics.Mean()
                for x in data:
                    if m(x) > 1:
                        m = metrics.Mean()
            """,
            "> 1:\n            m.reset_state()\n",
        ),
        (
            """
            def step(m, x):
                return {"seen": m(x), "metric": m}
            @tf.function
            def run(m):
                for x in data:
                    result = step(m, x)
                    m = result["metric"]
                return m.result()
            run(metrics.Mean())
            """,
            "step(m, x)\n    return m.result()",
        ),
        (
            """
            def body(i, out):
                out.write(i, i)
                return i + 1, out
            @tf.function
            def run():
                return tf.while_loop(lambda i, _: i < 2, body, [0, tf.TensorArray(tf.int32, 2)])
            """,
            "    out = out.write(i, i)\n",
        ),
        (
            """
            def make_metrics():
                mean = metrics.Mean()
                total = metrics.Sum()
                return mean, total
            @tf.function
            def run(x):
                mean, total = make_metrics()
                return mean(x) + total(x)
            """,
            "metric.reset_state()\n    mean, total = run_metrics\n",
        ),
        (
            """
            import collections
            Meters = collections.namedtuple("Meters", "mean")
            def step(meters, x):
                meters.mean.reset_states()
                meters.mean.update_state(x)
                return meters
            @tf.function
            def run(meters):
                for x in data:
                    meters = step(meters, x)
            run(Meters(metrics.Mean()))
            """,
            "data:\n        step(meters, x)\n",
        ),
        (
            """
            def validate(x):
                mean = metrics.Mean()
                return mean(x), mean
            @tf.function
            def run(x):
                _, seen = validate(x)
                return seen.result()
            """,
            "def validate(x):\n    mean.reset_state()\n",
        ),
    ],
    ids=[
        "made again in a method",
        "made again in a branch",
        "rebound later",
        "while_loop",
        "factory",
        "named tuple",
        "returned",
    ],
)
def test_other_forms(text, expected):
    assert expected in fixed(program(text), "--unsafe")


def test_a_metric_function_given_to_compile_is_traced():
    after = fixed(
        program("""
        def auc(truth, guess):
            score = metrics.AUC()
            return score(truth, guess)
        tf.keras.Sequential().compile("sgd", "mse", metrics=[auc])
        """)
    )
    assert "score = metrics.AUC()\n\n\ndef auc(truth, guess):\n    score.reset_state()\n" in after


def test_a_narrow_range_is_cast_back_where_its_values_are_used():
    after = fixed(program("steps = tf.range(3, dtype=tf.int8)\n"))
    assert "steps = tf.cast(tf.range(3, dtype=tf.int32), tf.int8)\n" in after


def test_a_lambda_that_a_branch_assigns_is_no_call():
    text = "mean = metrics.Mean()\ndef block(same):\n    if same:\n        shortcut = lambda x: x\n"
    assert findings(source(HEAD) + text) == []
