"""The releases that are compared with today's, and the small programs that compare them."""

from dataclasses import dataclass
from textwrap import dedent

from codemods.api.snapshot import TF1_15, TF2_4, TF2_15, Snapshot


@dataclass(frozen=True)
class Release:
    name: str
    snapshot: Snapshot
    package: str
    """What a probe's `keras` stands for."""
    pins: str

    @property
    def imports(self):
        keras = "import keras" if self.package == "keras" else "from tensorflow import keras"
        return f"import numpy as np\nimport tensorflow as tf\n{keras}\n"

    @property
    def is_graph(self):
        return self.snapshot is TF1_15


RELEASES = [
    Release("2.2.4", TF1_15, "keras", "tensorflow==1.15.0\nkeras==2.2.4\n"),
    Release("1.15", TF1_15, "tensorflow.keras", "tensorflow==1.15.0\n"),
    Release("2.4", TF2_4, "tensorflow.keras", "tensorflow==2.4.4\n"),
    Release("2.15", TF2_15, "tensorflow.keras", "tensorflow==2.15.1\n"),
]


@dataclass(frozen=True)
class Probe:
    """A program that has `np`, `tf`, `keras` and `instruments.py`, and calls `see(name, value)`."""

    api: str
    variation: str
    body: str
    compiled: bool = False
    """Whether `tf.function` builds graphs. That is slow, so by default it runs eagerly."""

    def source(self, release):
        return release.imports + dedent(self.body).strip() + "\n"
