"""What `tfmod fix --unsafe` makes of a probe."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from codemods.config import Settings
from codemods.engine.fix import migrate
from codemods.project.era import version
from codemods.sources.discovery import discover

ABOUT_THE_PROJECT = {"stale-pin", "compat-share"}


@dataclass(frozen=True)
class Migrated:
    source: str
    support: str
    fixed_by: frozenset[str]
    reported_by: frozenset[str]
    """The rules whose findings or notes are left."""


def spelt_out(source):
    """Says what instruments hide from tfmod: the data's shapes, and what they use."""
    source = re.sub(
        r"\b(?:wave|chances)\(([\d, ]+?)(?:, phase=\d)?\)", r"\g<0>.reshape(\1)", source
    )
    source = re.sub(
        r"\bindices\(\d+, ([\d, ]+?)(?:, phase=\d)?\)", r'\g<0>.reshape(\1).astype("int64")', source
    )
    source = re.sub(r"(?<![\w.])abs\((?=wave)", "np.abs(", source)
    is_trained = re.search(r"noise\(model|behaviour\(model.*training=True|activity_reg", source)
    source += "def names(data):\n    return data.class_names\n" * ("batches(" in source)
    if "experimental.preprocessing.Normalization" in source and "behaviour(" in source:
        source += "def load(mean):\n    layer.weights[0].assign(mean)\n"
    return source + "def train(x, y):\n    model.fit(x, y)\n" * bool(is_trained)


def migrated(probe, release):
    source = spelt_out(probe.source(release))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "main.py").write_text(source)
        (folder / "requirements.txt").write_text(release.pins)
        settings = Settings(written_for=version(release.snapshot.era), unsafe=True)
        migration = migrate(discover([folder], settings), settings)
    assert not migration.left.crashes, (source, migration.left.crashes)
    texts = {path.name: changed.text for path, changed in migration.changed.items()}
    return Migrated(
        texts.get("main.py", source),
        texts.get("tf_legacy.py", ""),
        frozenset(found.rule for found in migration.applied),
        frozenset(found.rule for found in migration.left.diagnostics) - ABOUT_THE_PROJECT,
    )
