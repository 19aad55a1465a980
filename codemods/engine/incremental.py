"""Checks a project with the answers that its last check left."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from codemods.config import Settings
from codemods.engine import batches, stored_answers
from codemods.engine.check import evidence_in, judge_eras, outcome_of
from codemods.engine.outcome import Outcome
from codemods.engine.stored_answers import Stored
from codemods.project.project import DISK, OUT_OF_VIEW, Project
from codemods.sources.discovery import Tree
from codemods.sources.source import Source


@dataclass
class Memory:
    """It is for one list of files, which go by their numbers."""

    digests: list[str]
    texts: list[str]
    """To tell which parts of a file an edit has touched."""
    imports: list[list[int]]
    parses: list[int]
    answers: Stored
    disk: str
    """A digest of the other files' names, sizes and times."""


def check_tree(
    tree: Tree, settings: Settings, project: Project | None = None
) -> tuple[Outcome, Project]:
    evidence = evidence_in(tree, settings)
    if project is None:
        project = Project(tree.root, tree.sources, tree.manifests)
        batches.rehearse(project, evidence)
        project.answers.revise([OUT_OF_VIEW])
        project.last_edit = project.answers.revision
    judge_eras(project, evidence)
    return outcome_of(batches.surveys_in_turn(project), project, tree, settings), project


def memory_of(project: Project, disk: str) -> Memory:
    numbers = {path: number for number, path in enumerate(project.sources)}
    return Memory(
        list(map(_digest, [*project.sources.values(), *project.manifests.values()])),
        list(map(project.text, numbers)),
        [[numbers[other] for other in imported] for imported in project.imports.values()],
        [numbers[path] for path in project.parses],
        stored_answers.kept(project),
        disk,
    )


def recalled(memory: Memory, tree: Tree, disk: str) -> Project:
    """The project as it was, and then edited into what it is."""
    paths, files = list(tree.sources), [*tree.sources.values(), *tree.manifests.values()]
    edited = [file for file, old in zip(files, memory.digests, strict=True) if _digest(file) != old]
    texts = dict(zip(paths, memory.texts, strict=True))
    was = {
        file.path: _holding(file.path, texts[file.path]) for file in edited if file.path in texts
    }
    project = Project(tree.root, tree.sources | was, tree.manifests)
    for path, imported in zip(paths, memory.imports, strict=True):
        project.imported_by[path] = {paths[number] for number in imported}
    project.parses.update(paths[number] for number in memory.parses)
    stored_answers.restore(memory.answers, project)
    if any(not old.text and path not in project.readable for path, old in was.items()):
        project.answers.clear()  # It may have had no text because it could not be decoded.
    project.update(edited)
    project.answers.revise([DISK] if disk != memory.disk else [])
    project.last_edit = project.answers.revision
    return project


def _holding(path: Path, text: str) -> Source:
    source = Source(path, b"")
    source.text = text
    return source


def _digest(source: Source) -> str:
    return sha256(source.data).hexdigest()
