"""Finds what `check` says of the lines where a proof failed, and which fixes were made there."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from codemods.engine.diagnostic import Diagnostic
from codemods.project.project import Project
from codemods.verify.edited import Edited, statements_by_place
from codemods.verify.lines import digest, file_of, place_at
from codemods.verify.runs import Side


def concerns(
    places: Collection[str],
    side: Side,
    edited: Edited,
    left: Sequence[Diagnostic],
    applied: Sequence[Diagnostic],
) -> dict[str, list[str]]:
    def about(place: str) -> Iterator[str]:
        path = Path(file_of(place))
        lines = _statement_round(place, path, side)
        for found in (d for d in left if d.path == side.root / path):
            if place_at(path, found.line, found.cell) in lines:
                how = {"safe": " (`tfmod fix`)", "unsafe": " (`tfmod fix --unsafe`)", None: ""}
                yield f"{found.rule}: {found.message}{how[found.fix]}"
        replaced = {old for line in lines for old in edited.replaced.get(line, ())}
        for found in (d for d in applied if d.path == side.root / path):
            if digest(found.source_line) in replaced:
                assuming = f", assuming that {found.assumes}" if found.assumes else ""
                yield f"{found.rule} made an edit here{assuming}"

    return {place: list(dict.fromkeys(about(place))) for place in places}


def _statement_round(place: str, path: Path, side: Side) -> set[str]:
    source = side.sources.get(path)
    module = source and Project(side.root, {source.path: source}).module(source.path)
    statements = statements_by_place(module, path) if module else {}
    return {place, *(line for line, s in statements.items() if s is statements.get(place))}
