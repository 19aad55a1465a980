"""Infers each file's era: from what the user states, then from pins, then from idioms."""

import ast
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from codemods.analysis.calls import Call
from codemods.analysis.classes import derives_from
from codemods.analysis.era import FIRST, LAST_KERAS2, LAST_TF1, LATEST, Era, Version, version
from codemods.analysis.facts import fact
from codemods.analysis.graph_mode import unswitched_session_code
from codemods.analysis.guards import depends_on_version
from codemods.analysis.instances import METRIC, MODEL, is_instance
from codemods.analysis.names import qualified
from codemods.analysis.origins import origins
from codemods.analysis.project import Module, Project
from codemods.analysis.references import references
from codemods.analysis.standalone import has_two_shapes
from codemods.analysis.tree import call_of, parent, text_of
from codemods.analysis.values import Value
from codemods.api.aliases import KERAS, canonical, is_tensorflow, plain, symbols
from codemods.api.moves import current_name, rejects_keyword, successor
from codemods.api.snapshot import LEGACY, PRIVATE, TF1_15, TF2_4, TF2_15, TODAY, Snapshot
from codemods.sources.pins import TENSORFLOW_PACKAGES, Pin, pins_in

MARKER = re.compile(r"#\s*tfmod:\s*from\s+(\d+\.\d+)(?:\s+to\s+(\d+\.\d+))?")
LAST_WITH_METHOD = {
    **dict.fromkeys(("predict_classes", "predict_proba"), (2, 5)),
    **dict.fromkeys(("fit_generator", "evaluate_generator", "predict_generator"), LAST_KERAS2),
}
KERAS1_KEYWORDS = {
    *("input", "output", "init", "inner_init", "W_regularizer", "border_mode", "subsample"),
    *("nb_filter", "nb_epoch", "samples_per_epoch", "dropout_W", "dim_ordering"),
}
GONE_WITH_KERAS_2_2 = re.compile(r"keras\.backend\.((set_)?image_dim_ordering|control_flow_ops)$")
RELEASES = [(1, minor) for minor in range(16)] + [(2, minor) for minor in range(40)]
KERAS_RELEASES = [*RELEASES[:3], *RELEASES[16:32], *((3, minor) for minor in range(40))]


def marker(era: Era) -> str:
    """The comment that keeps a file's era on record."""
    oldest, newest = ("{}.{}".format(*end) for end in (era.oldest, era.newest))
    return f"# tfmod: from {oldest}" + (f" to {newest}" if newest != oldest else "")


def infer_eras(project: Project, paths: Iterable[Path], stated: Version | None) -> dict[Path, Era]:
    modules = list(filter(None, map(project.module, paths)))
    if stated:
        return {module.path: Era(stated, stated, evidence="--from") for module in modules}
    own = {module.path: own_era(module) for module in modules}
    eras = _combined(project, own)
    # Following Session code is costly, so it is asked about only where it would be news.
    dated_anew = [m for m in modules if not eras[m.path].is_tf1 and _has_session_code(m)]
    for module in dated_anew:
        shown = Era(FIRST, LAST_TF1, evidence=f"Session code in {_where(module)}")
        own[module.path] = own[module.path].narrowed(shown) or shown
    return _combined(project, own) if dated_anew else eras


def _combined(project: Project, own: dict[Path, Era]) -> dict[Path, Era]:
    apart = _for_some_versions(project, own)
    telling = {path: era for path, era in own.items() if path not in apart}
    overall = _consensus(telling.values())
    groups = {project.groups[path] for path in own}
    shared = {
        group: _consensus(telling[p] for p in sorted(group) if p in telling) for group in groups
    }
    hint = _hint(list(filter(None, map(project.module, own))))
    pinned, eras = _pinned_eras(project), {}
    for path, era in own.items():
        pin = next((pinned[scope] for scope in [path, *path.parents] if scope in pinned), Era())
        # Each kind of evidence narrows the era, unless it contradicts what is closer to the file.
        for wider in (shared[project.groups[path]], pin, overall, hint):
            era = (wider.narrowed(era) if wider.evidence else None) or era
        eras[path] = era
    return eras


def _for_some_versions(project: Project, paths: Iterable[Path]) -> set[Path]:
    """The files that are imported only under a version test, so say nothing of the others."""
    testers = (project.module(path) for path in paths if "__version__" in project.text(path))
    found = {file for m in filter(None, testers) for file in _imported(m, True)}
    importers = [path for path, files in project.imports.items() if files & found]
    modules = filter(None, map(project.module, importers))
    return found.difference(*(_imported(module, False) for module in modules))


@fact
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


@fact
def own_era(module: Module) -> Era:
    where = _where(module)
    if stated := MARKER.search(module.source.text):
        ends = version(stated[1]), version(stated[2] or stated[1])
        return Era(*ends, evidence=f"the comment in {where}")
    era = Era()
    for node, idiom, (oldest, newest) in sorted(_idioms(module), key=lambda found: found[2][1]):
        is_news = oldest > era.oldest or newest < era.newest
        if is_news and not depends_on_version(node):
            era = era.narrowed(Era(oldest, newest, evidence=f"{idiom} in {where}")) or era
    return era


@fact
def _has_session_code(module: Module) -> bool:
    found = None if MARKER.search(module.source.text) else unswitched_session_code(module)
    return found is not None and not depends_on_version(found)


def _hint(modules: list[Module]) -> Era:
    """Keras 2.3 was the last to take Keras 1's keywords, and it computed as on TensorFlow 1.

    That says nothing of how calls to TensorFlow itself were meant, so there must be none.
    """
    early = [] if any(map(_uses_tensorflow, modules)) else map(_keras1_era, modules)
    return next(filter(None, chain(early, map(_hinted_era, modules))), Era())


@fact
def _keras1_era(module: Module) -> Era | None:
    for keyword in module.nodes(ast.keyword):
        if _only_early_keras_took(keyword) and not depends_on_version(keyword):
            return Era(FIRST, LAST_TF1, evidence=f"{keyword.arg}= in {_where(module)}")
    return None


def _only_early_keras_took(keyword: ast.keyword) -> bool:
    node = parent(keyword)
    if keyword.arg not in (*KERAS1_KEYWORDS, "batch_shape") or not isinstance(node, ast.Call):
        return False
    call = Call(node)
    if keyword.arg == "batch_shape":
        return has_two_shapes(call)
    name = call.name or ""
    return name.startswith("keras.") and rejects_keyword(current_name(name), keyword.arg)


@fact
def _uses_tensorflow(module: Module) -> bool:
    used = (r for r in references(module) if not isinstance(r.node, ast.alias))
    return any(reference.name.startswith("tensorflow.") for reference in used)


@fact
def _hinted_era(module: Module) -> Era | None:
    """From 2.11 on, optimizers ignored `lr=`. People wrote it all the same, so pins outrank it."""
    for keyword in module.nodes(ast.keyword):
        name = (
            qualified(getattr(parent(keyword), "func", keyword))
            if keyword.arg in ("lr", "decay")
            else None
        )
        if name and ".legacy." not in name and derives_from(name, "keras.optimizers.Optimizer"):
            return Era(FIRST, (2, 10), evidence=f"{keyword.arg}= in {_where(module)}")
    return None


def _where(module: Module) -> str:
    return Path(os.path.relpath(module.path, module.project.root)).as_posix()


def _idioms(module: Module) -> Iterator[tuple[ast.AST, str, tuple[Version, Version]]]:
    for name, last in LAST_WITH_METHOD.items():
        for node in module.attributes(name):
            if origins(node) == (Value(node),) and is_instance(node.value, MODEL):
                yield node, name, (FIRST, last)
    for node in module.attributes("reset_states"):
        if origins(node) == (Value(node),) and is_instance(node.value, METRIC):
            yield node, "reset_states", (FIRST, LAST_KERAS2)
    for reference in references(module):
        if span := _releases_with(reference.name, reference.missing is not None):
            yield reference.node, reference.name, span
        call = call_of(reference.node) if is_tensorflow(reference.name) else None
        if call and _only_tf1_had_room(reference.name, len(call.args)):
            yield call, f"the arguments of {reference.name}", (FIRST, LAST_TF1)
        for keyword in call.keywords if call else []:
            if keyword.arg and (span := _releases_taking(reference.name, keyword.arg)):
                yield keyword, f"{keyword.arg}=", span


@cache
def _releases_with(name: str, is_missing: bool) -> tuple[Version, Version] | None:
    if not is_tensorflow(name) or PRIVATE.match(name):
        return (FIRST, LAST_KERAS2) if name.startswith("tensorflow.python.keras") else None
    module = ".".join(plain(name).split(".")[:2])
    if KERAS.match(name) and TODAY.has(module) and not any(symbols(module, LEGACY)):
        return (2, 16), LATEST
    if name.startswith("keras."):
        # Standalone Keras had its own versions, so only the break to Keras 3 shows.
        if is_missing:
            return FIRST, LAST_TF1 if GONE_WITH_KERAS_2_2.match(name) else LAST_KERAS2
        is_new = TODAY.has(name) and not any(symbols(name, LEGACY))
        return ((2, 16), LATEST) if is_new else None
    present = [s.missing_part(name) is None for s in (TF1_15, TF2_4, TF2_15)]
    if is_missing and not any(present) and not KERAS.match(name) and successor(name):
        return FIRST, LAST_TF1
    if KERAS.match(name) and not is_missing and not any(present):
        return (2, 16), LATEST
    return _span([*present, not is_missing])


@cache
def _releases_taking(callee: str, keyword: str) -> tuple[Version, Version] | None:
    found = [next(symbols(callee, [snapshot]), None) for snapshot in (TF1_15, TF2_4, TF2_15)]
    known = [bool(s and s.signature and s.signature.names(keyword)) for s in found]
    if KERAS.match(canonical(callee)):
        return (FIRST, LAST_KERAS2) if any(known) and rejects_keyword(callee, keyword) else None
    return (
        _span([*known, False])
        if rejects_keyword(callee, keyword) and ".compat." not in callee
        else None
    )


@cache
def _only_tf1_had_room(callee: str, count: int) -> bool:
    def has_room(snapshot: Snapshot) -> bool | None:
        symbol = snapshot.get(callee)
        signature = symbol.signature if symbol else None
        if signature is None:
            return None
        return signature.takes_args or count <= len(signature.positional)

    return (
        not KERAS.match(callee)
        and has_room(TODAY) is False
        and has_room(TF2_4) is False
        and bool(has_room(TF1_15))
    )


def _span(present: list[bool]) -> tuple[Version, Version] | None:
    """The releases that may have had something, given which of the four snapshots do."""
    if all(present) or not any(present):
        return None
    firsts, lasts = [FIRST, (2, 0), (2, 5), (2, 16)], [LAST_TF1, (2, 14), LAST_KERAS2, LATEST]
    return firsts[present.index(True)], lasts[3 - present[::-1].index(True)]


def project_pins(project: Project) -> list[Pin]:
    scripts = (
        s for p, s in project.sources.items() if p.name == "setup.py" or p.suffix == ".ipynb"
    )
    readable = [*project.manifests.values(), *(s for s in scripts if project.text(s.path))]
    return [pin for source in readable for pin in pins_in(source)]


def _pinned_eras(project: Project) -> dict[Path, Era]:
    """The era that each folder's dependency files, and each notebook's own installs, ask for."""
    eras: dict[Path, Era] = {}
    for pin in sorted(project_pins(project), key=lambda pin: pin.package == "keras"):
        path = pin.source.path
        if pin.package not in (*TENSORFLOW_PACKAGES, "keras"):
            continue
        where = Path(os.path.relpath(path, project.root)).as_posix()
        allowed = replace(_allowed_by(pin), evidence=f"{pin.written} in {where}")
        folder = path.parent.parent if path.parent.name == "requirements" else path.parent
        scope = path if path.suffix == ".ipynb" else folder
        known = eras.get(scope, Era())
        # Pins that disagree are alternatives, such as extras for TensorFlow 1 and 2.
        either = replace(
            known,
            oldest=min(known.oldest, allowed.oldest),
            newest=max(known.newest, allowed.newest),
        )
        eras[scope] = known.narrowed(allowed) or (known if pin.package == "keras" else either)
    return eras


def _allowed_by(pin: Pin) -> Era:
    def admits(release: Version) -> bool:
        patches = ("{}.{}.{}".format(*release, patch) for patch in range(6))
        candidate = re.search(r"==\s*{}\.{}\.\d+[-.]?(a|b|rc|dev)".format(*release), pin.written)
        return bool(candidate) or any(map(pin.versions.contains, patches))

    allowed = list(filter(admits, KERAS_RELEASES if pin.package == "keras" else RELEASES))
    if not allowed:
        return Era()
    if pin.package != "keras":
        return Era(allowed[0], LATEST if allowed[-1] == RELEASES[-1] else allowed[-1])
    if allowed[0] >= (3, 0):
        return Era((2, 16), LATEST)
    if allowed[-1] >= (3, 0):
        return Era()
    # From 2.6 on Keras had TensorFlow's version; 2.2 ran on TensorFlow 1 only.
    oldest = allowed[0] if allowed[0] >= (2, 6) else FIRST
    newest = LAST_TF1 if allowed[-1] < (2, 3) else max(allowed[-1], (2, 5))
    return Era(oldest, newest, keras=allowed[-1])
