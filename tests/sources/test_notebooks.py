import json
import tempfile
from symtable import symtable

import pytest
from hypothesis import given
from hypothesis import strategies as st
from workspace import Workspace

from codemods.api.carried import name_in_cell
from codemods.project.support_code.library import library
from codemods.rewrite.support_cell import with_support_cell
from codemods.sources.notebook import Notebook


def notebook(*cells, as_lines=True, **layout):
    made = [{"cell_type": "markdown", "metadata": {}, "source": "tf.log é"}] + [
        {
            "cell_type": "code",
            "execution_count": 1,
            "metadata": {},
            "outputs": [{"name": "stdout", "output_type": "stream", "text": "tf.log(1)"}],
            "source": cell.splitlines(keepends=True) if as_lines else cell,
        }
        for cell in cells
    ]
    whole = {"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 2}
    return json.dumps(whole, **(layout or {"indent": 1})).encode()


CELLS = [
    "%matplotlib inline\n!pip install x \\\n  y\nfiles = !ls\ntf.{log}(1)",
    "%%time\ny = tf.{log}(1)  # é\n",
    "%time y = tf.{log}(1)",
    "%timeit -r1 for x in xs: tf.{log}(x)\nif xs:\n    %time with a: tf.{log}(1)\n    y = 1",
    "for f in files:\n    !echo it's $f\n    tf.{log}(f)",
    "tf.log?\ny = ('%d'\n% tf.{log}(1))",
    "%%bash\ntf.log 1",
    "  tf.{log}(1)\r\n  tf.{log}(2)",
    "",
]


@given(
    st.lists(st.sampled_from(CELLS), max_size=4),
    st.sampled_from([{"indent": 1, "ensure_ascii": False}, {"indent": 2}, {"separators": ",:"}]),
    st.booleans(),
    st.sampled_from([b"\n", b"\r\n"]),
)
def test_only_the_code_changes(cells, layout, as_lines, end):
    def saved(log):
        texts = ["import tensorflow as tf", *(cell.format(log=log) for cell in cells)]
        return notebook(*texts, as_lines=as_lines, **layout).replace(b"\n", end)

    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).write({"n.ipynb": saved("log")}).fix()
        assert workspace.read("n.ipynb").encode() == saved("math.log")
        assert workspace.report()["findings"] == []


@pytest.mark.parametrize(
    "cell",
    [
        "%timeit -r1 for x in xs: tf.log(x)",
        "y = %time tf.log(x)",
        "a, (b, c) = %time tf.log(x)",
        "if x:\n    d['k']=%timeit -o -n 3 -r2 tf.log(x)",
        "%time (tf.log(x) + 1)",
        "%time --no-raise-error [tf.log(x) for x in xs]",
        "%prun tf.log(x)",
        "stats = %prun -rq -s cumulative -l 10 -T 'a b.txt' tf.log(x)",
        "%lprun -f train -f Net.call train(tf.log(x))",
        "%memit -r 2 tf.log(x)",
        "%debug -b a.py:3 tf.log(x)",
        "%time f(1, \\\n  tf.log(x))",
        "timeit tf.log(x)",
        "%%timeit -n1 y = tf.log(x)\ny + 1",
        "%%prun -s time\ntf.log(x)",
        "%%capture out\n%time tf.log(x)",
        "%time !ls\n%time\n%timeit?\ntime python a.py\nd[0] = !ls\ntf.log(x)",
    ],
)
def test_the_python_in_a_magic_is_migrated(workspace, cell):
    workspace.write({"n.ipynb": notebook("import tensorflow as tf", cell)}).fix()
    new = notebook("import tensorflow as tf", cell.replace("tf.log", "tf.math.log"))
    assert workspace.read("n.ipynb").encode() == new
    assert workspace.report()["findings"] == []


def test_time_hands_on_the_value_of_its_code(workspace):
    cells = ["import keras", "m = %time keras.Sequential()", "m.fit_generator(g)"]
    assert "m.fit(g)" in workspace.write({"n.ipynb": notebook(*cells)}).fix().read("n.ipynb")


@pytest.mark.parametrize(
    ("cell", "is_reported"),
    [
        ("%px tf.log(x)", True),
        ("x = 1\ny = %own --flag tf.log(x)", True),
        ("y = %time for x in xs: tf.log(x)", True),
        ("%%ray\ntf.log(x)", True),
        ("%%python3\nimport keras", True),
        ("%%file -a net.py\nimport keras", True),
        ("%%writefile util.py\nprint(1)", False),
        ("%%writefile requirements.txt\nkeras", False),
        ("%%script false\nimport keras", False),
        ("%%html\n<script>f()</script>\n%x f()", False),
        ("%autoreload 2\n%config A.b = dict(c=1)\ny = (x\n%f(2))", False),
    ],
)
def test_a_magic_that_hides_code_is_reported(workspace, cell, is_reported):
    workspace.write({"n.ipynb": notebook("import tensorflow as tf", cell)})
    assert [f["rule"] for f in workspace.report()["findings"]] == ["unreadable-file"] * is_reported


def test_the_magics_of_an_exported_notebook_are_reported(workspace):
    workspace.write(
        """
        import tensorflow as tf
        get_ipython().run_line_magic('matplotlib', 'inline')
        get_ipython().run_cell_magic('time', '', 'y = tf.log(x)')
        get_ipython().magic('timeit tf.log(x)')
        get_ipython().run_cell_magic('bash', '', 'f() { ls; }')
        """
    )
    assert [f["line"] for f in workspace.report()["findings"]] == [3, 4]


def test_findings_and_diffs_name_the_cell(workspace):
    workspace.write({"n.ipynb": notebook("import tensorflow as tf", "x = 1\ny = tf.log(x)")})
    [finding] = workspace.report()["findings"]
    assert (finding["cell"], finding["line"], finding["column"]) == (3, 2, 5)
    assert "n.ipynb:cell 3:2:5:" in workspace.run("check").stdout
    assert "@@ cell 3\n" in workspace.run("diff").stdout


def test_a_broken_cell_is_reported_and_the_others_are_fixed(workspace):
    workspace.write(
        {"n.ipynb": notebook("import tensorflow as tf", "a\nb = = 1", "tf.log(1)")}
    ).fix()
    [finding] = workspace.report()["findings"]
    assert (finding["rule"], finding["cell"], finding["line"]) == ("unreadable-file", 3, 2)
    assert "tf.math.log" in workspace.read("n.ipynb")


def test_python_2_cells_are_converted(workspace):
    workspace.write({"n.ipynb": notebook("import tensorflow as tf", "!ls\nprint tf.log(1)")})
    converted = notebook("import tensorflow as tf", "!ls\nprint(tf.math.log(1))")
    assert workspace.fix("--unsafe").read("n.ipynb").encode() == converted


@pytest.mark.parametrize("line", ["%tensorflow_version 1.x", "!pip install -q tensorflow==1.15.2"])
def test_magics_tell_the_era(workspace, line):
    workspace.write({"n.ipynb": notebook(line, "import tensorflow as tf")})
    assert "Written for TensorFlow 1." in workspace.run("check").stdout


def test_all_support_code_fits_into_one_cell(tmp_path):
    names = [name for name, definition in library().items() if not definition.is_import]
    source = Notebook(tmp_path / "n.ipynb", notebook("import keras", f"{name_in_cell(names[0])}"))
    extended = with_support_cell(with_support_cell(source, names[:1]), names)
    assert [cell.number for cell in extended.cells] == [2, 3, 4]
    defined = symtable(extended.cells[1].code, "cell", "exec").get_identifiers()
    assert set(map(name_in_cell, names)) <= set(defined)
    assert len(set(map(name_in_cell, names))) == len(names)
    assert all(name.startswith(("Legacy", "Keras2")) for name in set(names) & set(defined))


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=20) | st.sampled_from(["code", *CELLS]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cells", "cell_type", "source", "metadata"]), inner)
    ),
)


@given(JSON.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=40))
def test_no_notebook_crashes_tfmod(data):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).write({"n.ipynb": data}).fix()
        assert (workspace.folder / "n.ipynb").read_bytes() == data


@pytest.mark.parametrize(("magic", "fix"), [("", "safe"), ("%time ", None)])
def test_a_fix_that_has_no_room_in_a_magic_is_not_promised(workspace, magic, fix):
    made = "import tensorflow as tf\no = tf.keras.optimizers.SGD()\nv = tf.Variable(1.0)"
    workspace.write({"n.ipynb": notebook(made, f"{magic}o.minimize(lambda: v * v, [v])")})
    [found] = workspace.report("--from", "2.4")["findings"]
    assert (found["fix"], "out of its magic" in found["message"]) == (fix, bool(magic))
