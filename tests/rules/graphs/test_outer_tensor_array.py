import pytest
from workspace import findings, fixed, source

FILL = """
@tf.function
def fill(scale, out):
    for i in tf.range(3):
        out = out.write(i, i * scale)
    return out.stack()
"""
APPEND = FILL.replace("write(i,", "write(out.size(),")
GROWING = "tf.TensorArray(tf.int32, size=0, dynamic_size=True)"
METHOD = """
class Squares:
    def __init__(self, length):
        self.out = tf.TensorArray(tf.int32, size=length)
    @tf.function
    def fill(self, scale):
        for i in tf.range(3):
            self.out = self.out.write(i, i * scale)
        return self.out.stack()
"""


def project(main, **others):
    texts = {"main": main, **others}
    return {f"{name}.py": "import tensorflow as tf\n" + source(t) for name, t in texts.items()}


def grades(files):
    return {fix for rule, fix in findings(files) if rule == "outer-tensor-array"}


# Each leaves its numbers in `result`.
FIXED = {
    "by position": project(APPEND + f"out = {GROWING}\nresult = fill(2, out)\n"),
    "by keyword": project(APPEND + f"a = {GROWING}\nresult = fill(out=a, scale=2)\n"),
    "keyword only": project(
        APPEND.replace("scale, out", "scale, *, out") + f"result = fill(2, out={GROWING})\n"
    ),
    "compiled by a call": project(
        APPEND.replace("@tf.function", "") + f"run = tf.function(fill)\nresult = run(2, {GROWING})"
    ),
    "several callers": project(
        APPEND + f"a = {GROWING}\nb = {GROWING}\nresult = fill(2, a) + fill(3, out=b)\n"
    ),
    "several sizes": project(
        FILL + "a = tf.TensorArray(tf.int32, 3)\nb = tf.TensorArray(tf.int32, size=5)\n"
        "result = tf.concat([fill(2, a), fill(3, out=b)], 0)\n"
    ),
    "a size known only to the caller": project(
        FILL + "def run(rows):\n    a = tf.TensorArray(tf.int32, size=len(rows))\n"
        "    rows.pop()\n    return fill(2, a)\nresult = run([1, 2, 3, 4])\n"
    ),
    "a size that changes afterwards": project(
        FILL + "n = 4\na = tf.TensorArray(tf.int32, n)\nn = 5\nresult = fill(2, a)\n"
    ),
    "anew in each epoch": project(
        APPEND + f"result = 0\nfor n in range(3):\n    a = {GROWING}\n    result += fill(n, a)\n"
    ),
    "passed on by a helper": project(
        APPEND + f"def run(a, n):\n    return fill(n, a)\nresult = run({GROWING}, 2)\n"
    ),
    "from a factory": project(
        APPEND + f"def empty():\n    return {GROWING}\nresult = fill(2, empty()) + fill(3, empty())"
    ),
    "written by a helper, two arrays": project(f"""
        def note(array, value):
            return array.write(array.size(), value)
        @tf.function
        def fill(first, second):
            '''Two at once.'''
            for i in tf.range(3):
                first = note(first, i)
                second = note(second, i * i)
            return first.stack() + 10 * second.stack()
        result = fill({GROWING}, {GROWING})
        """),
    "in another file": project(
        "from tensorflow import TensorArray, int32\nimport loops\n"
        "a = TensorArray(int32, 3)\nresult = loops.fill(2, a)\n",
        loops=FILL,
    ),
    "made in another file": project(
        APPEND + "from arrays import a\nresult = fill(2, a)\n", arrays=f"a = {GROWING}\n"
    ),
    "a factory in another file": project(
        f"from loops import fill\ndef empty():\n    return {GROWING}\nresult = fill(2, empty())\n",
        loops=APPEND,
    ),
    "on self": project(METHOD + "squares = Squares(4)\nresult = squares.fill(2)\n"),
    "on self, in a helper's loop": project(
        METHOD.replace("    @tf.function\n", "")
        + "    @tf.function\n    def run(self):\n        return self.fill(2)\n"
        + "squares = Squares(4)\nresult = squares.run()\n"
    ),
    "on self, marked used": project(
        METHOD.replace("self.out = self.out.", "self.out.").replace("* scale)", ").mark_used()")
        + "squares = Squares(4)\nresult = squares.fill(2)\n"
    ),
    "a global, in a helper's loop": project(f"""
        out = {GROWING}
        def note():
            global out
            for i in tf.range(3):
                out = out.write(out.size(), i)
        @tf.function
        def fill():
            note()
            return out.stack()
        result = fill()
        """),
    "a closure": project("""
        def run(length):
            empty = tf.TensorArray(tf.int32, length)
            @tf.function
            def fill():
                out = empty
                for i in tf.range(3):
                    out = out.write(i, i)
                return out.stack()
            return fill()
        result = run(4)
        """),
    "on self, passed in": project(f"""
        class Squares:
            def __init__(self):
                self.out = {GROWING}
            @tf.function
            def fill(self, out):
                for i in tf.range(3):
                    out = out.write(out.size(), i)
                return out.stack()
            def run(self):
                return self.fill(self.out)
        squares = Squares()
        result = squares.run()
        """),
    "a global": project(f"""
        out = {GROWING}
        @tf.function
        def fill():
            global out
            for i in tf.range(3):
                out = out.write(out.size(), i)
            return out.stack()
        result = fill()
        """),
    "a global, copied": project(f"""
        empty = {GROWING}
        @tf.function
        def fill():
            out = empty
            for i in tf.range(3):
                out = out.write(out.size(), i)
            return out.stack()
        result = fill()
        """),
    "a while_loop": project("""
        def body(i, out):
            return i + 1, out.write(i, i)
        @tf.function
        def fill(out):
            return tf.while_loop(lambda i, _: i < 3, body, [0, out])[1].stack()
        result = fill(tf.TensorArray(tf.int32, 3))
        """),
    "no loop, but a tensor for an index": project(f"""
        @tf.function
        def fill(out):
            return out.write(out.size(), 7).stack()
        result = fill({GROWING})
        """),
}
SHARED = {
    "two calls": project(FILL + f"a = {GROWING}\nresult = fill(2, a) + fill(3, a)\n"),
    "on self": project(METHOD + "s = Squares(3)\nresult = sum(s.fill(n) for n in range(3))\n"),
}
REPORTED = {
    "collects two calls": APPEND + f"a = {GROWING}\nfill(2, a)\nfill(3, a)\n",
    "collects in a loop": APPEND + f"a = {GROWING}\nfor n in range(3):\n    fill(n, a)\n",
    "collects through a helper": APPEND
    + f"a = {GROWING}\ndef epoch():\n    fill(2, a)\nepoch()\nepoch()\n",
    "collects in a callback": APPEND
    + f"a = {GROWING}\ndef epoch(n):\n    fill(n, a)\nepoch(1)\nlist(map(epoch, [2, 3]))\n",
    "filled first": APPEND + f"a = {GROWING}\na = a.write(0, 9)\nfill(2, a)\n",
    "filled in place": APPEND + f"a = {GROWING}\na.write(0, 9).mark_used()\nfill(2, a)\n",
    "read afterwards": APPEND + f"a = {GROWING}\nfill(2, a)\nprint(a.stack())\n",
    "read through an alias": APPEND + f"a = b = {GROWING}\nfill(2, a)\nprint(b.stack())\n",
    "read from outside": METHOD + "s = Squares(3)\ns.fill(2)\nprint(s.out.stack())\n",
    "read from an unknown object": METHOD + "Squares(3).fill(2)\ndef show(s):\n    print(s.out)\n",
    "returned": APPEND.replace(".stack()", "") + f"print(fill(2, {GROWING}).stack())\n",
    "unpacked arguments": APPEND + f"fill(2, {GROWING})\ndef run(*args):\n    fill(*args)\n",
    "an unknown caller": APPEND + f"fill(2, {GROWING})\ndef run(a):\n    fill(2, a)\n",
    "handed to other code": APPEND + f"import jobs\nfill(2, {GROWING})\njobs.submit(fill)\n",
    "unlike arrays": FILL + f"fill(2, {GROWING})\nfill(2, tf.TensorArray(tf.int32, 3))\n",
    "a default": APPEND.replace("out):", f"out={GROWING}):") + "fill(2)\n",
    "assigned by a helper in the loop": METHOD.replace("self.out = self.out.write", "self.note")
    + "    def note(self, i, x):\n        self.out = self.out.write(i, x)\nSquares(3).fill(2)\n",
    "a global that the function hides": f"""
        out = {GROWING}
        def collect():
            result = out
            for i in tf.range(3):
                result = result.write(result.size(), i)
            return result.stack()
        @tf.function
        def fill():
            out = 1
            out = out + collect()
            return out
        fill()
        """,
    "read at a tensor": """
        @tf.function
        def total(values):
            result = 0
            for i in tf.range(3):
                result += values.read(i)
            return result
        total(tf.TensorArray(tf.int32, 3).unstack([1, 2, 3]))
        """,
}


@pytest.mark.parametrize("name", FIXED)
def test_the_fix_is_safe_and_leaves_nothing(name, workspace):
    assert grades(FIXED[name]) == {"safe"}
    assert workspace.write(FIXED[name]).fix().report()["findings"] == []


@pytest.mark.parametrize("name", SHARED)
def test_an_array_that_each_call_refills_is_an_unsafe_fix(name):
    assert grades(SHARED[name]) == {"unsafe"}


@pytest.mark.parametrize("name", REPORTED)
def test_what_cannot_be_proved_is_reported(name):
    assert grades(project(REPORTED[name])) == {None}


@pytest.mark.tensorflow
@pytest.mark.parametrize("files", [*FIXED.values(), *SHARED.values()], ids=[*FIXED, *SHARED])
def test_the_graph_gives_what_eager_code_gave(files, workspace, tensorflow):
    report = '\nimport json; print("RESULT", json.dumps(result.numpy().tolist()))\n'
    eager = "import tensorflow as tf; tf.config.run_functions_eagerly(True)\n"
    main = files["main.py"] + report
    expected = tensorflow("today").result(workspace.write(files | {"main.py": eager + main}).folder)
    workspace.write({"main.py": main}).fix("--unsafe")
    assert tensorflow("today").result(workspace.folder) == expected


def test_the_size_takes_the_place_of_the_array():
    after = fixed(FIXED["several sizes"])
    assert "def fill(scale, out_size):\n    out = tf.TensorArray(tf.int32, out_size)\n" in after
    assert "fill(3, out_size=b_size)" in after


@pytest.mark.parametrize(
    "text",
    [
        FILL.replace("tf.range", "range") + f"fill(2, {GROWING})\n",
        FILL.replace("@tf.function", "") + f"fill(2, {GROWING})\n",
        FILL + f"@tf.function\ndef run():\n    return fill(2, {GROWING})\n",
    ],
    ids=["a Python loop", "not compiled", "made in a graph"],
)
def test_code_that_works_is_left_alone(text):
    assert findings(project(text)) == []
