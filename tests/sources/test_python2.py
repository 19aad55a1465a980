import pytest
from workspace import findings, fixed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("print 'a', b\nprint('a', 'b')\n", "print('a', b)\nprint('a', 'b')\n"),
        ("print >>f, x\n", "print(x, file=f)\n"),
        ("os.chmod(p, 0777)\nd.has_key(1)\n", "os.chmod(p, 0o777)\n1 in d\n"),
        ("import cPickle\nprint cPickle.load(f)", "import pickle\nprint(pickle.load(f))"),
        ("if a:\n\tb\n        print 1\n", "if a:\n        b\n        print(1)\n"),
    ],
)
def test_conversion(old, new):
    assert findings(old) == [("python-2", "unsafe")]
    assert fixed(old) == old
    assert fixed(old, "--unsafe") == new


def test_line_ends_and_stray_bytes_survive(workspace):
    workspace.write({"main.py": b"print 1  # \xe9\r\nx = 2\r\n"}).fix("--unsafe")
    assert (workspace.folder / "main.py").read_bytes() == b"print(1)  # \xe9\r\nx = 2\r\n"


def test_a_division_that_reaches_range_was_of_integers():
    old = "import keras\ndef f(a, b):\n    steps = a / b\n    print [0 for _ in xrange(steps)]\n"
    assert "steps = a // b" in fixed(old, "--unsafe")


def test_division_is_fixed_for_integers_and_otherwise_stays_reported(workspace):
    workspace.write("import keras\ndef f(a, b):\n    print len(a) / 2, a / b, a / 2.0\n").fix(
        "--unsafe"
    )
    assert "print(len(a) // 2, a / b, a / 2.0)" in workspace.read()
    assert [(f["rule"], f["column"]) for f in workspace.report()["findings"]] == [
        ("integer-division", 24)
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import sys\nreload(sys)\nsys.setdefaultencoding('utf8')\nprint 1\n", "print(1)\n"),
        ("import sys as s\nreload(s).setdefaultencoding('utf8')\nx = 1\n", "x = 1\n"),
        (
            "import sys\nif a:\n    reload(sys); sys.setdefaultencoding('utf8')\n",
            "if a:\n    pass\n",
        ),
        ("for i in xrange(3): unichr(i)\n", "for i in range(3): chr(i)\n"),
        ("reload(keras)\n", "importlib.reload(keras)\n"),
    ],
)
def test_names_that_only_python_2_had_are_replaced(old, new):
    result = fixed(f"import keras\n{old}", "--unsafe")
    assert result.endswith(new)
    assert "sys" not in result


def test_names_with_no_plain_successor_are_reported():
    assert findings("import keras\ncmp(file('a'), unicode(1))\n") == [("python-2", None)] * 3


@pytest.mark.parametrize(
    "text",
    [
        "import sys\nif sys.version < '3':\n    reload(sys)\n    sys.setdefaultencoding('utf8')",
        "try:\n    range = xrange\nexcept NameError:\n    pass",
        "text = unicode if six.PY2 else str",
        "from six.moves import xrange\nxrange(3)",
        "from past.builtins import *\nxrange(3)",
        "def f(file, cmp):\n    cmp(file())",
    ],
)
def test_code_for_both_pythons_is_left_alone(text):
    assert findings(f"import keras\n{text}\n") == []
