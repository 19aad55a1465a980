"""The versions of packages that a project asks for, and where each is written."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from codemods.sources.notebook import Notebook
from codemods.sources.source import LINE_END, MAX_BYTES, UTF16_MARKS, Source

MANIFEST_NAME = re.compile(
    r"(.*(requirements?|constraints).*\.(txt|in|pip)|setup\.cfg|pyproject\.toml|Pipfile"
    r"|.*(environment|conda|env).*\.ya?ml)",
    re.IGNORECASE,
)
TENSORFLOW_PACKAGES = ("tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-macos")
NAME = r"(?P<name>[A-Za-z][\w.-]*)(?:\[[^\]\n]*\])?"
CLAUSE = r"(?:===?|[<>~!]=|[<>])[ \t]*\d[\w.*+!]*(?:-\w[\w.]*)*"
CLAUSES = rf"{CLAUSE}(?:[ \t]*,[ \t]*{CLAUSE})*"
IN_A_LIST = re.compile(rf"(?<![\w./-]){NAME}[ \t]*\(?[ \t]*(?P<versions>{CLAUSES})")
UNPINNED_GPU = re.compile(
    r"(?im)(?<![\w./-])(?P<name>tensorflow[-_]gpu)(?P<versions>)(?=[ \t]*(?:$|[\"';]))"
)
IN_CONDA = re.compile(
    rf"(?m)^[ \t]*-[ \t]*[\"']?(?:[\w-]+::)?{NAME}"
    r"(?P<versions>(?:[ \t]*=|[ \t]+)\d[\w.*]*(?:=[\w*]+)?|==\d[\w.]*=\w+)"
)
IN_A_TABLE = re.compile(
    r"(?m)^[ \t]*[\"']?(?P<name>[A-Za-z][\w.-]*)[\"']?[ \t]*=[ \t]*"
    r"(?:\{[^}\n]*version[ \t]*=[ \t]*)?[\"'](?P<versions>[\^~<>=!\d*][^\"'\n]*)[\"']"
)
INSTALL = re.compile(r"(?m)^[ \t]*[!%]?(?:\S+ -m )?(?:pip3?|conda)\b.* install ([^#&|\n]*)")
COLAB_VERSION = re.compile(r"(?m)^[ \t]*%(?P<name>tensorflow)_version[ \t]+(?P<versions>1\.\w+)")


class Manifest(Source):
    """A dependency file. Unlike Python, pip also reads UTF-16, which PowerShell writes."""

    @cached_property
    def _encoding(self) -> str:
        marks = dict(zip(UTF16_MARKS, ("utf-16-le", "utf-16-be"), strict=True))
        return marks.get(self.data[:2], "utf-8")

    def decoded(self) -> str:
        errors = "surrogateescape" if self._encoding == "utf-8" else "replace"
        return self.data.decode(self._encoding, errors) if len(self.data) <= MAX_BYTES else ""

    @cached_property
    def text(self) -> str:
        return LINE_END.sub("\n", self.decoded())


@dataclass(frozen=True)
class Pin:
    source: Source
    package: str
    versions: SpecifierSet
    name_span: tuple[int, int]
    versions_span: tuple[int, int]
    written: str


def is_manifest(path: Path) -> bool:
    in_folder = path.parent.name == "requirements" and path.suffix in (".txt", ".in")
    return in_folder or bool(MANIFEST_NAME.fullmatch(path.name))


def pins_in(source: Source) -> list[Pin]:
    found = {}
    for offset, match in _matches(source):
        try:
            versions = _specifiers(match["versions"])
            named_versions(versions)  # `===` takes any text for a version.
        except (InvalidSpecifier, InvalidVersion):
            continue
        name, spec = ((offset + a, offset + b) for a, b in map(match.span, ("name", "versions")))
        package = _package(match["name"])
        written = re.sub("[\"']", "", match[0]).strip(" \t-")
        found[name] = Pin(source, package, versions, name, spec, written)
    return [found[name] for name in sorted(found)]


def entries_in(source: Source, packages: Collection[str]) -> list[Pin]:
    """Where these packages are asked for, with a version or without."""
    found = {pin.name_span: pin for pin in pins_in(source) if pin.package in packages}
    names = "|".join(package.replace("-", "[-_.]") for package in packages)
    bare = re.compile(rf"(?i)(?<![\w./-])(?:{names})(?![\w./-])")
    for offset, text in _lists(source):
        for match in bare.finditer(text):
            span, end = (offset + match.start(), offset + match.end()), offset + match.end()
            pin = Pin(source, _package(match[0]), SpecifierSet(), span, (end, end), match[0])
            found.setdefault(span, pin)
    return [found[span] for span in sorted(found)]


def _package(name: str) -> str:
    return re.sub("[_.]", "-", name.lower())


def named_versions(versions: SpecifierSet) -> list[Version]:
    return [Version(clause.version.removesuffix(".*")) for clause in versions]


def _matches(source: Source) -> Iterator[tuple[int, re.Match[str]]]:
    """Later patterns win where two match the same name."""
    if isinstance(source, Notebook):
        for cell in source.cells:
            yield from ((cell.start, match) for match in COLAB_VERSION.finditer(cell.code))
    patterns = [UNPINNED_GPU, IN_A_LIST]
    patterns += [IN_CONDA] if source.path.suffix in (".yml", ".yaml") else []
    patterns += [IN_A_TABLE] if source.path.name in ("Pipfile", "pyproject.toml") else []
    for offset, text in _lists(source):
        yield from ((offset, match) for pattern in patterns for match in pattern.finditer(text))


def _lists(source: Source) -> Iterator[tuple[int, str]]:
    """The text that may list packages: a file without its comments, or a notebook's installs."""
    if isinstance(source, Notebook):
        for cell in source.cells:
            yield from ((cell.start + m.start(1), m[1]) for m in INSTALL.finditer(cell.code))
    else:
        text = source.text.replace("\ufeff", " ")
        yield 0, re.sub(r"(?m)(^|\s)#.*", lambda c: c[1].ljust(len(c[0])), text)


def _specifiers(written: str) -> SpecifierSet:
    """Read the dialects of conda, Poetry and Colab too."""
    text = written.strip().replace(".x", ".*").removeprefix("*")
    if re.fullmatch(r"\d[\d.]*-?(a|alpha|b|beta|rc)\d*", text):
        return SpecifierSet(f"=={text}")
    if bare := re.fullmatch(r"(\^|~|=?)(\d[\d.]*?)(?:\.?\*)?(?:=[\w*]+)?|(==)([\d.]+)=\w+", text):
        sign, number = bare[1] or "", bare[2] or bare[4]
        series = ".".join(number.split(".")[: {"^": 1, "~": 2}.get(sign)])
        return SpecifierSet(f">={number},=={series}.*")
    return SpecifierSet(re.sub(r"(?<=[<>~])(=?\s*[\d.]*\d)\.?\*", r"\1", text))
