"""Judges each file's era, and how much of it is beyond doubt.

| the era is | by | `Era.bounds` |
| --- | --- | --- |
| stated | `--from`, `[tool.tfmod]`, a comment | none |
| shown | the file's own code, its pins, its history | none |
| borrowed or contradicted | other files; evidence that disagrees | what is left without the guess |
"""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from codemods.config import Settings
from codemods.eras.idioms import (
    eager_era,
    hints,
    keras2_era,
    kernel_era,
    only_imports_library,
    own_era,
    session_era,
)
from codemods.eras.past import Past, Trace
from codemods.eras.pinning import nearest, pinned_eras, relative
from codemods.eras.record import Finish, Record
from codemods.project.era import KERAS3, LAST_KERAS2, LATEST, RELEASES, Era, dotted, version
from codemods.project.guards import depends_on_version
from codemods.project.project import Module, Project
from codemods.project.queries import summary
from codemods.sources.environments import RECORD_NAME
from codemods.sources.git import checkout_of
from codemods.sources.source import Source
from codemods.sources.tokens import TOKEN
from codemods.syntax.tree import text_of

MARKER = re.compile(r"#\s*tfmod:\s*from\s+(\d+\.\d+)(?:\s+to\s+(\d+\.\d+))?")
MIN_MODERN = 10
MIGRATED = Era(KERAS3, LATEST, evidence=f"the finished migration in {RECORD_NAME}")


@dataclass(frozen=True)
class Evidence:
    """What there is to go by besides the project's own files."""

    settings: Settings
    beside: list[Source]
    records: Mapping[Path, Record]
    as_read: Mapping[Path, Source] = field(default_factory=dict)
    """Files as they are on disk, where the project holds them converted from Python 2."""
    pasts: dict[Path | None, Past | None] = field(default_factory=dict)
    """Each checkout's history, once it has been needed."""


def marker(era: Era) -> str:
    """The comment that keeps a file's era on record."""
    end = f" to {dotted(era.newest)}" if era.newest != era.oldest else ""
    return f"# tfmod: from {dotted(era.oldest)}{end}"


@summary
def commented_era(module: Module) -> Era | None:
    text = module.source.text
    comments = (t[0] for t in TOKEN.finditer(text) if t["comment"]) if MARKER.search(text) else ()
    if not (stated := next(filter(None, map(MARKER.search, comments)), None)):
        return None
    oldest, newest = sorted([version(stated[1]), version(stated[2] or stated[1])])
    return Era(
        oldest, newest, evidence=f"the comment in {relative(module.path, module.project.root)}"
    )


def infer_eras(project: Project, paths: Iterable[Path], evidence: Evidence) -> dict[Path, Era]:
    return Dating(project, evidence).eras(list(filter(None, map(project.module, paths))))


class Dating:
    def __init__(self, project: Project, evidence: Evidence) -> None:
        self.project, self.evidence = project, evidence
        self.pinned = pinned_eras(project, evidence.beside)
        records = sorted(evidence.records.items())
        self.finishes = {
            f: end for f, record in records if (end := record.standing(project.sources))
        }
        self.recorded = {path: era for _, record in records for path, era in record.eras.items()}

    def eras(self, modules: list[Module]) -> dict[Path, Era]:
        stated = {module.path: era for module in modules if (era := self._stated(module.path))}
        rest = [module for module in modules if module.path not in stated]
        hinted = hints(rest)
        own = {module.path: self._own(module) for module in rest}
        shown = {m.path: self._shown(m, own[m.path], hinted.get(m.path)) for m in rest}
        apart = _for_some_versions(self.project, own)
        telling = {path: era for path, era in own.items() if path not in apart}
        groups = {self.project.groups[path] for path in own}
        joined = {g: _consensus(telling[p] for p in sorted(g) if p in telling) for g in groups}
        modern = {g for g in groups if _is_modern([telling[p] for p in g if p in telling])}
        elsewhere = _consensus(telling.values()), min(hinted.values(), key=_end, default=Era())
        for module in rest:
            path = module.path
            if not self._kept(module):
                group = joined[self.project.groups[path]]
                if only_imports_library(module) and self.project.is_imported(path):
                    shown[path] = _over(group, shown[path])
                elif self.project.groups[path] in modern and shown[path].narrowed(group):
                    shown[path] = _narrowed(shown[path], group)
                shown[path] = _borrowing(shown[path], own[path], group, elsewhere)
        return {module.path: stated.get(module.path) or shown[module.path] for module in modules}

    def _stated(self, path: Path) -> Era | None:
        settings = self.evidence.settings
        if release := settings.written_for:
            return Era(release, release, evidence="--from")
        table, finish = settings.table_for(path), self._finish(path)
        if not table.written_for or not table.home or (finish and table.home in finish.spent):
            return None
        where = relative(table.home / "pyproject.toml", self.project.root)
        return Era(table.written_for, table.written_for, evidence=f"the setting in {where}")

    def _finish(self, path: Path) -> Finish | None:
        """The finished migration that covers a file. Pins that came later are not covered."""
        finish = nearest(path, self.finishes)
        if finish is None or not finish.unread.isdisjoint([path, *path.parents]):
            return None
        scope = next((scope for scope in [path, *path.parents] if scope in self.pinned), None)
        is_spent = scope is None or scope in finish.spent or not self.pinned[scope].is_legacy
        return finish if is_spent else None

    def _kept(self, module: Module) -> Era | None:
        """The era as a comment or the record has it, in place of what the code now shows."""
        commented, recorded = commented_era(module), self.recorded.get(module.path)
        if commented and (finish := self._finish(module.path)) and module.path in finish.spent:
            commented = None
        is_within = not commented or (recorded and commented.widened(recorded.settled) == commented)
        return recorded if is_within else commented

    def _own(self, module: Module) -> Era:
        if kept := self._kept(module):
            return kept
        own, pin = own_era(module), nearest(module.path, self.pinned) or Era()
        # These are costly, so they are looked for only where they would be news.
        if not own.is_tf1 and not pin.is_tf1:
            own = _over(session_era(module), own)
        if not own.is_legacy and not pin.is_legacy:
            own = _over(keras2_era(module), own)
        return own

    def _shown(self, module: Module, own: Era, hint: Era | None) -> Era:
        pin = nearest(module.path, self.pinned) or Era()
        if self._kept(module):
            return _narrowed(own, pin) if pin.is_legacy and pin.narrowed(own) else own
        if (finish := self._finish(module.path)) and not own.is_legacy:
            # While the old pin stands, what is added to a fixed file may follow either.
            is_in_doubt = pin.is_legacy and finish.is_edited(module.file)
            return MIGRATED.guessed_within(pin) if is_in_doubt else MIGRATED
        around = _over(kernel_era(module), self._pinned_then(module, own, pin))
        older, newer = (around, own) if own.is_current else (own, around)
        era = _over(older, newer)
        for weak in filter(None, [hint, eager_era(module)]):
            era = _narrowed(era, weak) if era.narrowed(weak) else era
        return era

    def _pinned_then(self, module: Module, own: Era, pin: Era) -> Era:
        """The pins, as they were before any move to Keras 3, and narrowed by the file's date."""
        is_sure = pin.is_legacy and pin.narrowed(own)
        if (is_sure and pin.oldest == pin.newest) or not (past := self._past(module.path)):
            return pin
        source = self.evidence.as_read.get(module.path, module.file)
        traces = [] if is_sure else past.by_pins(source, ever=not pin.narrowed(own))
        if then := next((trace for trace in traces if trace.era.narrowed(own)), None):
            pin = _replacing(pin, then, own)
        dated = past.by_date(source)
        if dated is None or not dated.era.narrowed(own):
            return pin
        if pin.is_current or dated.era.narrowed(pin):
            return _replacing(pin, dated, own)
        # The pins rose after the file was written, and it went on running under them.
        return _replacing(pin, replace(dated, era=replace(dated.era, newest=LAST_KERAS2)), own)

    def _past(self, path: Path) -> Past | None:
        checkout, pasts = checkout_of(path.parent), self.evidence.pasts
        if checkout not in pasts:
            pasts[checkout] = Past(checkout, self.project.root) if checkout else None
        return pasts[checkout]


def _replacing(pin: Era, trace: Trace, own: Era) -> Era:
    """A file that was edited since may have been ported, unless it still has old idioms."""
    era = pin.narrowed(trace.era) or trace.era
    if not trace.is_edited:
        return era
    return era.guessed_within(era if own.is_legacy and not pin.narrowed(own) else pin.settled)


def _over(first: Era | None, second: Era) -> Era:
    """What both show. If they disagree, the first is the guess and the second contradicts it."""
    if first is None:
        return second
    if first.narrowed(second):
        return _narrowed(first, second)
    return first.guessed_within(first.settled.widened(second.settled))


def _narrowed(era: Era, other: Era) -> Era:
    both = era.narrowed(other) or era
    settled = era.settled.narrowed(other.settled) or both
    return both.guessed_within(settled)


def _borrowing(shown: Era, own: Era, group: Era, elsewhere: Iterable[Era]) -> Era:
    """Other files narrow the guess. Those that imports join to the file can also contradict it."""
    era, settled = shown, shown.settled
    if not shown.narrowed(group) and (rival := group.narrowed(own)):
        era, settled = shown if group.is_current else rival, settled.widened(rival)
    for other in (group, *elsewhere):
        era = era.narrowed(other) or era
    return era.guessed_within(settled)


def _is_modern(eras: list[Era]) -> bool:
    """So much of it needs Keras 3, with no old idiom left, that the rest is no port half done."""
    current = sum(era.is_current for era in eras)
    return current >= max(MIN_MODERN, len(eras) / 4) and not any(era.is_legacy for era in eras)


def _end(era: Era) -> tuple[int, int]:
    return era.newest


def _for_some_versions(project: Project, paths: Iterable[Path]) -> set[Path]:
    """The files that are imported only under a version test, so say nothing of the others."""
    testers = (project.module(path) for path in paths if "__version__" in project.text(path))
    found = {file for m in filter(None, testers) for file in _imported(m, True)}
    importers = [path for path, files in project.imports.items() if files & found]
    modules = filter(None, map(project.module, importers))
    return found.difference(*(_imported(module, False) for module in modules))


@summary
def _imported(module: Module, under_test: bool) -> set[Path]:
    statements: list[ast.stmt] = [*module.nodes(ast.Import), *module.nodes(ast.ImportFrom)]
    text = "\n".join(text_of(s) for s in statements if depends_on_version(s) == under_test)
    return module.project.layout.imported_files(module.path, text)


def _consensus(eras: Iterable[Era]) -> Era:
    """The releases that suit all the files, or else the most files."""
    known = [era for era in eras if era.evidence]
    votes = Counter(r for era in known for r in RELEASES if era.oldest <= r <= era.newest)
    if not votes:
        return Era()
    best, agreed = votes.most_common(1)[0][0], Era()
    for era in known:
        if era.oldest <= best <= era.newest:
            agreed = agreed.narrowed(era) or agreed
    return agreed
