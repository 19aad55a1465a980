"""Dataclasses and typed named tuples, whose constructor is implied by their fields."""

import ast

from codemods.project.classes import find_method, library_bases, own_ancestry
from codemods.project.queries import memoized
from codemods.syntax.tree import last_name


@memoized
def fields_of(cls: ast.ClassDef) -> dict[str, ast.Name]:
    """The fields in the constructor's order. Any other class has none."""
    family = [member for member in reversed(own_ancestry(cls)) if _is_record(member)]
    if not family or find_method(cls, "__init__"):
        return {}
    annotated = (s for member in family for s in member.body if isinstance(s, ast.AnnAssign))
    targets = (s.target for s in annotated if "ClassVar" not in ast.unparse(s.annotation))
    return {target.id: target for target in targets if isinstance(target, ast.Name)}


def _is_record(cls: ast.ClassDef) -> bool:
    decorators = (last_name(getattr(d, "func", d)) for d in cls.decorator_list)
    return "dataclass" in decorators or "typing.NamedTuple" in library_bases(cls)
