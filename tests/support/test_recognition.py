"""A support module stays one through harmless edits, and nothing else is taken for one."""

import ast
import json
import re

import pytest

from codemods.support import HEADER

DROPOUT = """
import tensorflow as tf
y = tf.layers.dropout(tf.placeholder(tf.float32, [None]), 0.1, training=True)
"""
GATE = 'import tensorflow as tf\n\ngate = tf.keras.layers.Activation("hard_sigmoid")\n'


def without_docstrings(text):
    return re.sub(r'(?s) *""".*?"""\n', "", text)


EDITS = {
    "licence comment": lambda text: f"# Copyright Example\n\n{text}",
    "shebang and coding": lambda text: f"#!/usr/bin/env python\n# coding: utf-8\n{text}",
    "licence string": lambda text: f'"""Copyright Example."""\n{text}',
    "licence in the docstring": lambda text: text.replace('"""', '"""Copyright Example.\n\n', 1),
    "future import": lambda text: f"from __future__ import annotations\n{text}",
    "wrapped docstring": lambda text: text.replace("relies on, ", "relies on,\n"),
    "other docstring": lambda text: text.replace(HEADER, '"""Shims."""'),
    "no docstrings": without_docstrings,
    "other quotes": lambda text: text.replace('"""', "'''").replace('"tf_legacy"', "'tf_legacy'"),
    "reformatted": lambda text: ast.unparse(ast.parse(text)),
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edited_module_is_never_rewritten_and_is_still_extended(workspace, edit):
    workspace.write({"main.py": DROPOUT, "requirements.txt": "tensorflow==1.15.0"}).fix()
    edited = edit(workspace.read("tf_legacy.py"))
    assert workspace.write({"tf_legacy.py": edited.encode()}).fix().read("tf_legacy.py") == edited

    workspace.write(
        {"more.py": DROPOUT.replace("dropout", "flatten").replace(", 0.1, training=True", "")}
    )
    extended = workspace.fix().read("tf_legacy.py")
    assert [path.name for path in workspace.folder.glob("tf_legacy*")] == ["tf_legacy.py"]
    added = iter(extended.splitlines())
    assert all(line in added for line in edited.splitlines())
    assert "def flatten(" in extended


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edited_module_is_no_evidence_of_an_era(workspace, edit):
    files = {"main.py": GATE, "more.py": f"import main\n{GATE}"}
    workspace.write(files | {"requirements.txt": "tensorflow==2.15.1"}).fix("main.py")
    edited = edit(workspace.read("tf_legacy.py")).encode()
    workspace.write({"tf_legacy.py": edited})
    assert [found["rule"] for found in workspace.report()["findings"]] == ["hard-sigmoid"]


def test_the_users_own_module_of_that_name_is_migrated_like_any_other(workspace):
    own = 'import tensorflow as tf\n\n\ndef dense(x):\n    """Ours."""\n    return tf.log(x)\n'
    assert "tf.math.log(x)" in workspace.write({"tf_legacy.py": own}).fix().read("tf_legacy.py")


def test_a_script_that_holds_the_header_further_down_is_still_checked(workspace):
    workspace.write(f"import tensorflow as tf\n\n{HEADER}\n\ntf.log(1.0)\n")
    assert "tf.math.log(1.0)" in workspace.fix().read()


def test_a_notebook_that_starts_with_its_support_cell_is_still_checked(workspace):
    cells = [f"# Copyright Example\n{HEADER}", "import tensorflow as tf\ntf.log(1.0)"]
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": c} for c in cells]
    workspace.write({"a.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})})
    assert "tf.math.log(1.0)" in workspace.fix().read("a.ipynb")
