"""A project's summaries, and all that they rest on, as plain data."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from codemods.engine import plain_data
from codemods.engine.catalogue import all_rules
from codemods.project.project import Module, Project
from codemods.project.queries import SUMMARIES, Answer, fingerprint


@dataclass
class Stored:
    """Files go by their number in the project."""

    readable: list[int]
    answers: list[Any] = field(default_factory=list)
    """Each as the fingerprints of what it looked at, and the earlier answers that it used."""
    summaries: list[Any] = field(default_factory=list)


def kept(project: Project) -> Stored:
    """Those that this run has used, and that still hold."""
    files = {path: number for number, path in enumerate([*project.sources, *project.manifests])}
    names = {function: name for name, function in SUMMARIES.items()}
    stored = Stored([files[path] for path in project.readable])
    numbers: dict[Answer, int] = {}
    alike: dict[object, int] = {}
    printed = cache(fingerprint)

    def add(known: Answer) -> int:
        looked_at, used = [], []
        for ground in known.rests_on:
            if type(ground) is int:
                looked_at.append(ground)
            elif type(ground) is Answer:
                used.append(numbers[ground] if ground in numbers else add(ground))
            # An answer that is loaded holds no nodes, so it need not know whose those were.
            elif type(ground) not in (Module, Project):
                looked_at.append(printed(ground))
        plain, number = (tuple(looked_at), tuple(used)), len(stored.answers)
        if known.summary:
            function, *arguments = known.summary
            given = [_plain(argument, files) for argument in arguments]
            found = known.reading, known.differing, known.answer
            stored.summaries.append((number, names[function], given, *found))
        else:
            number = alike.setdefault(plain, number)  # Only its grounds are kept, so twins are one.
        if number == len(stored.answers):
            stored.answers.append(plain)
        numbers[known] = number
        return number

    for known in project.answers.values():
        if known.summary and known.verified >= project.last_edit and known not in numbers:
            add(known)
    return stored


def restore(stored: Stored, project: Project) -> None:
    all_rules()  # Some summaries are theirs.
    paths, answers = [*project.sources, *project.manifests], project.answers
    project.readable.update(paths[number] for number in stored.readable)
    grounds: list[Answer] = []
    for looked_at, used in stored.answers:
        grounds.append(
            Answer(None, (*looked_at, *map(grounds.__getitem__, used)), answers.revision)
        )
    for number, name, given, reading, differing, answer in stored.summaries:
        known, function = grounds[number], SUMMARIES[name]
        known.summary = function, *(_argument(kind, one, project, paths) for kind, one in given)
        known.reading, known.differing = int(reading), int(differing)
        known.answer = plain_data.result_of(function)(answer)
        answers.add(known)


def _plain(argument: object, files: dict[Path, int]) -> tuple[str, object]:
    match argument:
        case Module():
            return "module", files[argument.path]
        case Project():
            return "project", None
        case frozenset():
            return "group", files[next(iter(argument))]
        case Path():
            return "path", argument
    return "plain", argument


def _argument(kind: str, plain: Any, project: Project, paths: list[Path]) -> object:
    match kind:
        case "module":
            return project.modules[paths[plain]]
        case "project":
            return project
        case "group":
            return project.groups[paths[plain]]
        case "path":
            return Path(plain)
    return tuple(plain) if type(plain) is list else plain
