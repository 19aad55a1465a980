"""The settings of one run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    written_for: tuple[int, int] | None = None
    unsafe: bool = False
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()

    def wants(self, rule: str) -> bool:
        return rule not in self.ignore and (not self.select or rule in self.select)
