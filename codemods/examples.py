"""The examples in `before_after/`, each at once a doc, a snapshot and a proof."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from codemods.sources.environments import RECORD_NAME

NO_PART = {"__pycache__", RECORD_NAME}
_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout keeps it at the top.
FOLDER = (
    _PACKAGE / "before_after"
    if (_PACKAGE / "before_after").is_dir()
    else _PACKAGE.parent / "before_after"
)


@dataclass(frozen=True)
class Example:
    folder: Path
    about: str
    legacy: str
    """The TensorFlow that recorded `expected.json`: 1.15, 2.4, 2.15, today, or none."""
    unsafe: bool = False
    rtol: float = 1e-4
    runs_unfixed: bool = False
    """before/ gives the right numbers today, so the example shows a clean-up or a note."""

    @property
    def rule(self) -> str:
        return self.folder.parent.name

    @property
    def name(self) -> str:
        return f"{self.rule}/{self.folder.name}"

    @property
    def before(self) -> Path:
        return self.folder / "before"

    @property
    def after(self) -> Path:
        """What `fix` writes. It is absent where `fix` must change nothing."""
        return self.folder / "after"

    @property
    def truth(self) -> Path:
        """The program that gives the right numbers on the legacy TensorFlow.

        Where before/ ran on no version, `truth/` says by hand what it meant.
        """
        return self.folder / "truth" if (self.folder / "truth").is_dir() else self.before


def all_examples() -> list[Example]:
    specs = sorted(FOLDER.glob("*/*/case.toml"))
    return [Example(s.parent, **tomllib.loads(s.read_text(encoding="utf-8"))) for s in specs]


def files_in(folder: Path) -> dict[str, bytes]:
    files = (p for p in sorted(folder.rglob("*")) if p.is_file() and NO_PART.isdisjoint(p.parts))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
