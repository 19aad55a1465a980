"""However a file is saved, it gets the same fixes, and every other byte stays."""

import os
import subprocess
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from workspace import Workspace, findings

IMPORTS = {
    "import tensorflow as tf": "tf",
    "import tensorflow": "tensorflow",
    "import os, tensorflow as T": "T",
    "import tensorflow as tf; é = tf": "é",
}
USES = [
    "y = {tf}.{log}(x)",
    "y = 'é'; z = {tf}.{log}({tf}.{log}(x))  # café",
    "if x:\n{indent}y = {tf}.reduce_sum(x,  # why\n{indent}{indent}{keep}=True)",
    'y = f"{{ {tf}.{log}(x) = }}"',
    "\fy = [(z := {tf}.{log}(v)) for v in x]",
    "match x:\n{indent}case 1:\n{indent}{indent}{tf}.{log}(x)",
    "def f(tf):\n{indent}return tf.log(1)",
    "try:\n{indent}pass\nexcept OSError :\n{indent}pass",
    "s = '''tf.log\n\u2028'''  # tf.log \\",
]
OLD, NEW = {"log": "log", "keep": "keep_dims"}, {"log": "math.log", "keep": "keepdims"}
ENCODINGS = {
    "utf-8": "",
    "utf-8-sig": "",
    "latin-1": "# coding: latin-1\n",
    "gbk": "# coding=gbk\n",
}


@st.composite
def programs(draw):
    """A legacy file, and what it must become."""
    header, tf = draw(st.sampled_from(sorted(IMPORTS.items())))
    uses = [USES[0], *draw(st.lists(st.sampled_from(USES), max_size=4))]
    indent = draw(st.sampled_from(["    ", "  ", "\t"]))
    encoding, cookie = draw(st.sampled_from(sorted(ENCODINGS.items())))
    ends = draw(st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=1, max_size=2))
    final = draw(st.booleans())

    def saved(words):
        body = "\n".join(use.format(tf=tf, indent=indent, **words) for use in uses)
        lines = f"{cookie}{header}\n{body}".split("\n")
        text = "".join(line + ends[i % len(ends)] for i, line in enumerate(lines))
        return (text if final else text.rstrip("\r\n")).encode(encoding, "replace")

    return saved(OLD), saved(NEW)


@given(programs())
def test_fix_changes_only_the_legacy_names_and_equals_its_patch(program):
    old, new = program
    with tempfile.TemporaryDirectory() as fixed, tempfile.TemporaryDirectory() as patched:
        patch = Workspace(patched).write({"a b.py": old}).run("diff").stdout_bytes
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn"], input=patch, cwd=patched, check=True
        )
        result = (Workspace(fixed).write({"a b.py": old}).fix().folder / "a b.py").read_bytes()
        assert result == new == (Workspace(patched).folder / "a b.py").read_bytes()
        compile(result, "a b.py", "exec")


def test_stray_bytes_in_a_comment_stay(workspace):
    workspace.write({"main.py": b"import tensorflow as tf\ntf.log(1)  # \x93x\x94\n"}).fix()
    assert (workspace.folder / "main.py").read_bytes().endswith(b"tf.math.log(1)  # \x93x\x94\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"import tensorflow as tf\ntf.log(", "cannot parse"),
        (b"x = '\x93'", "not valid UTF-8"),
        (b"# coding: nonsense\n", "unknown encoding"),
        ("x = 1".encode("utf-16"), "save it as UTF-8"),
        (b"x = 1\0", "null"),
        (b"# coding: cp932\n# \x87\x90\n", "without loss"),
        (b"import keras\nx = " + b"+".join([b"a"] * 9000), "limit of 1000 levels"),
        (b"x = " + b"(" * 3000 + b")" * 3000, "too many nested"),
        (b"x = [" + b"1.5," * 1_000_000 + b"]", "limit of 700,000"),
        (b"#" * 9 * 2**20, "limit of 8 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_reported_and_the_rest_is_fixed(workspace, data, cause):
    workspace.write({"bad.py": data, "main.py": "import tensorflow as tf\ntf.log(1)\n"}).fix(
        "--unsafe"
    )
    [finding] = workspace.report()["findings"]
    assert (finding["path"], finding["rule"]) == ("bad.py", "unreadable-file")
    assert cause in finding["message"]
    assert (workspace.folder / "bad.py").read_bytes() == data
    assert "tf.math.log" in workspace.read()


@pytest.mark.parametrize(
    "long",
    [
        "y = " + " + ".join(["tf.log(x)"] * 900),
        "y = tf.log(x)" + ".f()" * 450,
        "if a: pass\n" + "elif b: x = tf.log(x)\n" * 900,
        "x = tf.log(x)\n" * 3000,
    ],
    ids=["sum", "chain", "elif", "lines"],
)
def test_long_code_within_the_limits_is_fixed(workspace, long):
    workspace.write(f"import tensorflow as tf\n{long}").fix()
    assert workspace.read() == f"import tensorflow as tf\n{long.replace('.log', '.math.log')}"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and links")
def test_modes_and_links_stay(workspace):
    workspace.write({"real/tool.py": "import tensorflow as tf\ntf.log(1)\n"})
    real, link = workspace.folder / "real/tool.py", workspace.folder / "link.py"
    real.chmod(0o755)
    link.symlink_to(real)
    (workspace.folder / "real/loop").symlink_to(workspace.folder)
    assert [f["path"] for f in workspace.report()["findings"]] == ["real/tool.py"]
    workspace.fix("link.py")
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, "math.log" in real.read_text()) == (0o755, True)


def test_a_parameter_named_tf_is_not_tensorflow():
    assert findings("import keras\ndef f(tf):\n    return tf.log(1)") == []
