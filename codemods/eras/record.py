"""`.tfmod-eras.json`, in which `fix` keeps what its own edits would make tfmod misjudge."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from codemods.eras.pinning import relative
from codemods.errors import TfmodError
from codemods.project.era import Era, dotted, version
from codemods.sources.environments import RECORD_NAME
from codemods.sources.pins import Manifest
from codemods.sources.source import Source

FORMAT = 1
ABOUT = "Written by `tfmod fix`, so that later runs judge eras rightly. Commit it with the code."


@dataclass(frozen=True)
class Finish:
    """The end of a migration, after which the code in the folder is today's."""

    spent: frozenset[Path]
    """The folders and files whose old pins, `from` setting or comment it has dealt with."""
    unread: frozenset[Path]
    """What was excluded or ignored, so took no part."""
    results: Mapping[Path, str]
    """Digests of the fixed files as they were left."""

    def is_edited(self, source: Source) -> bool:
        return source.path in self.results and self.results[source.path] != digest(source)


@dataclass(frozen=True)
class Record:
    folder: Path
    eras: Mapping[Path, Era] = field(default_factory=dict)
    originals: Mapping[Path, str] = field(default_factory=dict)
    """Digests of the fixed files as they were before, to tell when fixes have been undone."""
    finish: Finish | None = None

    def undone(self, sources: Mapping[Path, Source]) -> set[Path]:
        return {p for p, d in self.originals.items() if p in sources and digest(sources[p]) == d}

    def standing(self, sources: Mapping[Path, Source]) -> Finish | None:
        """The finish, but for the files that were put back. If most were, it is void."""
        undone = self.undone(sources)
        if self.finish is None or 2 * len(undone) > len(self.originals):
            return None
        return replace(self.finish, unread=self.finish.unread | undone)

    def as_source(self) -> Source:
        def name(path: Path) -> str:
            return relative(path, self.folder)

        content: dict[str, Any] = {"about": ABOUT, "format": FORMAT}
        content["files"] = {name(path): _stored(era) for path, era in sorted(self.eras.items())}
        content["originals"] = {name(path): d for path, d in sorted(self.originals.items())}
        if self.finish:
            content["finished"] = {
                "spent": sorted(map(name, self.finish.spent)),
                "unread": sorted(map(name, self.finish.unread)),
                "results": {name(path): d for path, d in sorted(self.finish.results.items())},
            }
        return Manifest(self.folder / RECORD_NAME, f"{json.dumps(content, indent=1)}\n".encode())


def digest(source: Source) -> str:
    return hashlib.sha256(source.data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def read_record(source: Source) -> Record:
    folder = source.path.parent

    def path(name: str) -> Path:
        return Path(os.path.normpath(folder / name))

    try:
        content = json.loads(source.data)
        if content["format"] != FORMAT:
            raise TfmodError(f"{source.path} has format {content['format']!r}; upgrade tfmod")
        eras = {path(name): _era(stored) for name, stored in content["files"].items()}
        originals = {path(name): stored for name, stored in content.get("originals", {}).items()}
        if not (finished := content.get("finished")):
            return Record(folder, eras, originals)
        spent, unread = (frozenset(map(path, finished[key])) for key in ("spent", "unread"))
        results = {path(name): stored for name, stored in finished.get("results", {}).items()}
        return Record(folder, eras, originals, Finish(spent, unread, results))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise TfmodError(f"{source.path} is damaged; restore it, or delete it") from None


def _stored(era: Era) -> dict[str, str]:
    stored = {"from": f"{dotted(era.oldest)} to {dotted(era.newest)}", "evidence": era.evidence}
    if era.keras:
        stored["keras"] = dotted(era.keras)
    if era.bounds:
        stored["or else"] = " to ".join(map(dotted, era.bounds))
    return stored


def _era(stored: Mapping[str, str]) -> Era:
    oldest, newest = map(version, stored["from"].split(" to "))
    keras = version(stored["keras"]) if "keras" in stored else None
    first, last = map(version, stored.get("or else", stored["from"]).split(" to "))
    if not first <= oldest <= newest <= last:
        raise ValueError
    return Era(oldest, newest, keras, str(stored["evidence"])).guessed_within(Era(first, last))
