"""What to do about a call whose name no longer suits its format."""

from typing import NamedTuple

from codemods.domain.keras.saving import Access
from codemods.edits import Edit, drop_argument
from codemods.rule import Fix


class Remedy(NamedTuple):
    step: str
    fix: Fix | None = None


def without(access: Access, *names: str) -> list[Edit]:
    return [drop_argument(found) for name in names if (found := access.call.argument(name))]
