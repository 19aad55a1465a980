"""Reads the files that `take_snapshot.py` writes.

A line is one object. Its tab-separated columns are: kind, the names that attribute access reaches,
the names that only `from module import name` reaches, signature, keywords accepted through
`**kwargs`, and base classes. `private.tsv` lists today's private modules and what they hold.
"""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from codemods.api.signature import Signature

FOLDER = Path(__file__).with_name("snapshots")
PRIVATE = re.compile(r"tensorflow\.(python|core|compiler|lite\.python|tools)\b|keras\.src\b")
NESTED_COMPAT = re.compile(r"(\.compat\.v[12])+(?=\.compat\.v[12]\b)|\.compat\.v[12](?=\.raw_ops)")


class Symbol:
    """A module, namespace (a module that cannot be imported), class, function, method or value."""

    def __init__(self, line: str) -> None:
        self.kind, names, import_only, *self._details = (line + "\t\t\t\t").split("\t")
        self.names, self.import_only = names.split(), import_only.split()

    @property
    def is_module(self) -> bool:
        return self.kind in ("module", "namespace")

    @property
    def bases(self) -> list[str]:
        return self._details[2].split()

    @cached_property
    def signature(self) -> Signature | None:
        if not self._details[0]:
            return None
        function = ast.parse(f"def f{self._details[0]}: ...").body[0]
        assert isinstance(function, ast.FunctionDef)
        return Signature.of(function.args, tuple(self._details[1].split()))


class Symbols(Mapping[str, Symbol]):
    """A run looks at few of a snapshot's lines, so each is taken apart only when asked for."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = {
            name: line for line in lines for name in " ".join(line.split("\t", 3)[1:3]).split()
        }
        self._symbol = cache(Symbol)

    def __getitem__(self, name: str) -> Symbol:
        return self._symbol(self._lines[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)


class Snapshot:
    def __init__(self, era: str) -> None:
        self.era = era
        self.get, self.missing_part = cache(self._get), cache(self._missing_part)

    @cached_property
    def symbols(self) -> Mapping[str, Symbol]:
        return Symbols((FOLDER / f"{self.era}.tsv").read_text().splitlines())

    def members(self, owner: str) -> list[str]:
        """The names directly inside a module or class."""
        start, end = (bisect_left(self._names, owner + mark) for mark in "./")
        inside = (name[len(owner) + 1 :] for name in self._names[start:end])
        return [name for name in inside if "." not in name]

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self.symbols)

    def _get(self, name: str) -> Symbol | None:
        """The object of this name. Members are found through base classes too."""
        name = NESTED_COMPAT.sub("", name)
        if symbol := self.symbols.get(name):
            return symbol
        owner_name, _, member = name.rpartition(".")
        owner = self.symbols.get(owner_name)
        if owner is None or owner.kind != "class":
            return None
        classes = [(owner.names or owner.import_only)[0], *owner.bases]
        return next(filter(None, (self.symbols.get(f"{c}.{member}") for c in classes)), None)

    def _missing_part(self, name: str, imported: str = "") -> str | None:
        """The first prefix of `name` that does not exist, given that an import named `imported`."""
        name, imported = NESTED_COMPAT.sub("", name), NESTED_COMPAT.sub("", imported)
        if self is TODAY and PRIVATE.match(name):
            return missing_private_part(name)
        parts = name.split(".")
        for size in range(imported.count(".") + 1, len(parts) + 1):
            prefix = ".".join(parts[:size])
            symbol = self.get(prefix)
            if symbol is None or (prefix in symbol.import_only and prefix != imported):
                return None if self._is_uncharted(parts[:size]) else prefix
        return None

    def has(self, name: str) -> bool:
        """Whether the snapshot lists this name, and attribute access reaches it."""
        return self.get(name) is not None and self.missing_part(name) is None

    def _is_uncharted(self, parts: list[str]) -> bool:
        """Whether the name lies where snapshots do not look, such as inside a constant."""
        for size in range(len(parts) - 1, 0, -1):
            if owner := self.get(".".join(parts[:size])):
                if owner.is_module:
                    return parts[size].startswith(("__", "_api", "_tf_keras"))
                # A protocol buffer has the values of its enums, but does not list them.
                is_message = self.get(".".join([*parts[:size], "DESCRIPTOR"])) is not None
                return owner.kind != "class" or parts[size].startswith("_") or is_message
        return False


@cache
def private_modules() -> dict[str, str]:
    lines = (FOLDER / "private.tsv").read_text().splitlines()
    modules = {line.partition("\t")[0]: line.partition("\t")[2] for line in lines}
    packages = {name.rpartition(".")[0]: "" for name in modules}
    return packages | modules


def missing_private_part(name: str) -> str | None:
    modules, parts = private_modules(), name.split(".")
    size = max(n for n in range(1, len(parts) + 1) if n == 1 or ".".join(parts[:n]) in modules)
    held = modules.get(".".join(parts[:size]), "").split()
    if size == len(parts) or "*" in held or parts[size] in held or parts[size].startswith("__"):
        return None
    return ".".join(parts[: size + 1])


TODAY = Snapshot("today")
TF2_15 = Snapshot("2.15")
TF2_4 = Snapshot("2.4")
TF1_15 = Snapshot("1.15")
"""With standalone Keras 2.2.4."""
LEGACY = (TF2_15, TF2_4, TF1_15)
TODAYS_VERSIONS = {"tensorflow": "2.22.0", "keras": "3.16.0"}
