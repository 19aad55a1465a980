import html
import os
import re
import shutil
import subprocess

import pytest

PROGRAM = (
    "import tensorflow as tf\ntf.log(1)\ntf.log(2)\ntf.log(3)\ntf.reduce_sum(x, keep_dims=1)\n"
)


@pytest.mark.parametrize(
    ("typed", "questions", "changed"),
    [
        ("n y n y", 4, [2, 4]),
        ("y q", 2, [1]),
        ("a n", 2, [1, 2, 3]),
        ("n n n n", 4, []),
    ],
)
def test_interactive(workspace, typed, questions, changed):
    result = workspace.write(PROGRAM).run("fix", "-i", typed="\n".join(typed.split()) + "\n")
    pairs = enumerate(zip(PROGRAM.splitlines(), workspace.read().splitlines(), strict=True))
    assert [number for number, (old, new) in pairs if old != new] == changed
    assert result.stdout.count("Apply?") == questions


def test_stat(workspace):
    assert workspace.write(PROGRAM).run("diff", "--stat").stdout.split() == (
        "moved-name 3 renamed-keyword 1 main.py 4 +4 -4 4 fixes in 1 file.".split()  # noqa: SIM905
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_shows_blockers_first_in_a_browser(workspace):
    workspace.write(f"{PROGRAM}def f():\n    tf.later\ntf.first('</pre><b>')\n")
    page = workspace.folder / "review.html"
    page.write_bytes(workspace.run("diff", "--format", "html").stdout_bytes)
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    flags += [f"--user-data-dir={workspace.folder}/profile", "--disable-component-update"]
    flags += ["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []
    dom = subprocess.check_output(["chromium", *flags, page.as_uri()], text=True, timeout=120)
    shown = html.unescape(re.sub("<[^>]*>", "", dom))
    assert (
        shown.index("tf.first('</pre><b>')")
        < shown.index("tf.later")
        < shown.index("tf.math.log(1)")
    )
