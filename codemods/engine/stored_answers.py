"""A project's summaries, and all that they rest on, as plain data."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from codemods.engine import plain_data
from codemods.engine.catalogue import all_rules
from codemods.project.project import Module, Project
from codemods.project.queries import SUMMARIES, Answer


@dataclass
class Stored:
    """Files go by their number in the project."""

    readable: list[int]
    grounds: list[Any] = field(default_factory=list)
    """Words, files, lookups and answers. An answer lists the earlier ones that it rests on."""
    summaries: list[Any] = field(default_factory=list)


def kept(project: Project) -> Stored:
    """Those that this run has used, and that still hold."""
    files = {path: number for number, path in enumerate([*project.sources, *project.manifests])}
    names = {function: name for name, function in SUMMARIES.items()}
    stored = Stored([files[path] for path in project.readable])
    # An answer that is loaded holds no nodes, so it need not know which modules those were in.
    numbers: dict[object, int | None] = dict.fromkeys([project, *project.modules.values()])

    def add(ground: Any) -> None:
        if type(ground) is Answer:
            for used in ground.rests_on:
                if used not in numbers:
                    add(used)
            plain: object = {"": [*filter(None, map(numbers.get, ground.rests_on))]}
            if ground.summary:
                function, *arguments = ground.summary
                given = [_plain(argument, files) for argument in arguments]
                found = ground.reading, ground.differing, ground.answer
                stored.summaries.append((len(stored.grounds), names[function], given, *found))
        elif type(ground) is tuple:
            plain = files[ground[0].path], ground[1], ground[2]
        else:
            plain = files[ground] if isinstance(ground, Path) else ground
        numbers[ground] = len(stored.grounds)
        stored.grounds.append(plain)

    add("")  # So that no number is zero.
    for known in project.answers.values():
        if known.summary and known.verified >= project.last_edit and known not in numbers:
            add(known)
    return stored


def restore(stored: Stored, project: Project) -> None:
    all_rules()  # Some summaries are theirs.
    paths = [*project.sources, *project.manifests]
    modules, answers = list(project.modules.values()), project.answers
    project.readable.update(paths[number] for number in stored.readable)
    grounds: list[Any] = []
    for plain in stored.grounds:
        if type(plain) is dict:
            plain = Answer(None, (*map(grounds.__getitem__, plain[""]),), answers.revision)
        elif type(plain) is list:
            plain = modules[plain[0]], plain[1], plain[2]
        grounds.append(paths[plain] if type(plain) is int else plain)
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
