"""Summaries need the `tensorboard` package, which TensorFlow no longer installs.

Without it, `tf.summary.scalar` and the `TensorBoard` callback raise when they first write. List it
in a dependency file, or install it in the notebook. While a pin still asks for an old TensorFlow,
a `stale-pin` note says so instead, and `fix --update-pins` adds it.
"""

import ast
import re
from collections.abc import Iterator

from packaging.version import Version

from codemods.api.aliases import V1, canonical, plain
from codemods.api.snapshot import TODAYS_VERSIONS
from codemods.domain.graphs.compat_v1 import is_bare
from codemods.project.era import era_of
from codemods.project.guards import is_bypassed
from codemods.project.project import Module, Project
from codemods.project.queries import query
from codemods.project.references import Reference, references
from codemods.rule import Finding, Rule
from codemods.sources.notebook import Notebook
from codemods.sources.pins import TENSORFLOW_PACKAGES, Pin, named_versions, pins_in

rule = Rule("needs-tensorboard", __doc__, generic=True)

CALLBACK = "keras.callbacks.TensorBoard"
WRITERS = {f"tensorflow.summary.{k}" for k in ("scalar", "histogram", "image", "text", "audio")}
LISTED = re.compile(r"(?im)^[^#\n]*(?<![\w.-])(tensorboard|tb[-_]nightly)(?![\w-])")
IN_A_MAGIC = re.compile(r"(?m)^[ \t]*[%!].*\btensorboard(?![\w-])")


@rule.on_module
def first_summary(module: Module) -> Iterator[Finding]:
    use = next(filter(writes_through_tensorboard, references(module)), None)
    if use and not is_asked_for(module.project) and not loads_it(module):
        cause = f"{use.name} needs tensorboard, which TensorFlow no longer installs"
        yield Finding(use.node, f"{cause}; install it, and list it in a dependency file")


def writes_through_tensorboard(use: Reference) -> bool:
    if "summary." not in use.name and not use.name.endswith(".TensorBoard"):
        return False
    if isinstance(use.node, ast.alias) or is_bypassed(use.node):
        return False
    if plain(use.name) not in WRITERS:
        return canonical(use.name) == canonical(CALLBACK)
    # TensorFlow 1's summaries are ops of its own, and stay so under compat.v1.
    return not use.name.startswith(V1) and not (is_bare(use.name) and era_of(use.node).is_tf1)


def loads_it(module: Module) -> bool:
    """A file that imports it, or a notebook that installs or starts it, already says so."""
    cells = module.source.cells if isinstance(module.source, Notebook) else []
    imports = (use.name.partition(".")[0] for use in references(module))
    return "tensorboard" in imports or any(IN_A_MAGIC.search(cell.code) for cell in cells)


@query
def is_asked_for(project: Project) -> bool:
    """Whether a dependency file lists it, or pins a TensorFlow that brings it along."""
    files = project.dependency_files()
    pins = (pin for file in files for pin in pins_in(file) if pin.package in TENSORFLOW_PACKAGES)
    return any(LISTED.search(file.text) for file in files) or any(map(is_old, pins))


def is_old(pin: Pin) -> bool:
    today = Version(TODAYS_VERSIONS["tensorflow"])
    return today not in pin.versions and all(v <= today for v in named_versions(pin.versions))
