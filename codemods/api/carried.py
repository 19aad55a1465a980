"""The parts of TensorFlow 1 that support code carries, and what that code accepts."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

from codemods.api.aliases import V1, canonical, is_tensorflow, plain
from codemods.api.moves import longest_match, members_of, rows
from codemods.api.signature import Signature
from codemods.api.snapshot import TF1_15, TODAY

SUPPORT = Path(__file__).parent.parent / "support"
CONTRIB_INSIDES = re.compile(r"(tensorflow\.contrib\.\w+)\.python\.(?:\w+\.)*(\w+)\.(\w+)")
ESTIMATOR_INSIDES = re.compile(r"tensorflow\.python\.estimator\.(?:[a-z_]+\.)*?([A-Z].*|\w+)")
CELLS = f"{V1}.nn.rnn_cell"
Definitions = dict[str, ast.stmt]


def _public_forms(name: str) -> Iterator[str]:
    """The name, and what it may be called outside the file of contrib that defines it."""
    yield canonical(name)
    if inside := CONTRIB_INSIDES.fullmatch(plain(name)):
        yield canonical(inside.expand(r"\1.\2.\3"))
        yield canonical(inside.expand(r"\1.\3"))
    if inside := ESTIMATOR_INSIDES.fullmatch(name):
        for part in ("", "export.", "inputs.", "tpu.", "experimental."):
            yield canonical(f"tensorflow.estimator.{part}{inside[1]}")


def as_tensorflow(name: str) -> str:
    """The name in TensorFlow 1, for one of a package that was split off from it."""
    row = longest_match(rows("same_as"), name)
    return "".join(row) if row else name


@cache
def _support_names() -> dict[str, str]:
    return {canonical(old): new for old, new in rows("carried").items()}


@cache
def carried(name: str) -> str | None:
    """The name in `support/` of what takes the place of this function or class."""
    name = as_tensorflow(name)
    forms = _public_forms(name) if is_tensorflow(name) else ()
    return next(filter(None, map(_support_names().get, forms)), None)


@cache
def importable_cell(name: str) -> str | None:
    """The cell or wrapper of `rnn_cell` that this name stands for, which `from` still imports."""
    cell = f"{CELLS}.{name.rpartition('.')[2]}"
    is_same = is_tensorflow(name) and TODAY.get(cell) and canonical(cell) in _public_forms(name)
    return cell if is_same else None


@cache
def old_members(cls: str) -> set[str]:
    """The methods and properties that a carried class had."""
    return members_of(cls, TF1_15) | set(rows("contrib_members").get(cls, ()))


def definitions_in(statements: Iterable[ast.stmt]) -> Definitions:
    found: Definitions = {}
    for statement in statements:
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                found[name] = statement
            case ast.Assign(targets):
                found |= {name.id: statement for name in targets if isinstance(name, ast.Name)}
    return found


def support_files() -> list[Path]:
    """The test of Keras's version comes first, since it must run before all else."""
    parts = sorted(SUPPORT.glob("*/[!_]*.py"), key=lambda path: (path.name, path))
    return [SUPPORT / "keras_version.py", *parts]


@cache
def shipped() -> Definitions:
    """The definitions in `support/`."""
    return definitions_in(s for path in support_files() for s in statements_in(path))


@cache
def statements_in(support_file: Path) -> list[ast.stmt]:
    return ast.parse(support_file.read_bytes()).body


def name_in_cell(name: str) -> str:
    """What a definition is called in a notebook, where it shares its globals with the user's."""
    if name.startswith("_"):
        return f"_legacy{name}"
    if name.startswith("Keras2"):
        return name
    is_constant = name.isupper() and not isinstance(shipped().get(name), ast.ClassDef)
    is_class = name[0].isupper() and not is_constant
    return f"Legacy{name.removeprefix('Legacy')}" if is_class else f"legacy_{name}"


def shipped_name(name: str) -> str:
    """The name without the prefix that it has in a notebook."""
    return re.sub("^(legacy_|Legacy)", "", name) if name not in shipped() else name


@dataclass(frozen=True)
class Piece:
    """A function or class of the support code, be it tfmod's own or a project's copy."""

    name: str
    source: Definitions = field(default_factory=shipped, compare=False)

    @property
    def title(self) -> str:
        return shipped_name(self.name)

    @property
    def old_name(self) -> str | None:
        return next((old for old, new in rows("carried").items() if new == self.title), None)

    @property
    def old_signature(self) -> Signature | None:
        symbol = TF1_15.get(self.old_name or "")
        return symbol.signature if symbol else None

    @cached_property
    def signature(self) -> Signature | None:
        """None for a class that takes whatever its base in TensorFlow does."""
        match self.source.get(self.name):
            case ast.FunctionDef(args=parameters):
                return Signature.of(parameters)
            case ast.Assign(value=ast.Name(inner) | ast.Call(args=[ast.Name(inner), *_])):
                return Piece(inner, self.source).signature
        constructor = self._members.get("__init__")
        if not isinstance(constructor, ast.FunctionDef):
            return None
        own = Signature.of(constructor.args)
        run = self.function.signature if self.function else None
        if run is None:
            return replace(own, positional=own.positional[1:])
        options = [p for p in run.positional[1:] + run.keyword_only if p not in ("name", "reuse")]
        leading = takewhile(lambda p: p != "training" and not own.names(p), options)
        return Signature(tuple(leading), (*options, *own.keyword_only), run.defaults, False, False)

    @property
    def function(self) -> "Piece | None":
        """The function that a class such as `ScopedDense` runs, and takes its arguments from."""
        match self._members.get("function"):
            case ast.Assign(value=ast.Call(args=[ast.Name(inner)])):
                return Piece(inner, self.source)
        return None

    @cached_property
    def makes_variables(self) -> bool:
        signature = (self.function or self).signature
        return signature is not None and (signature.names("reuse") or signature.names("trainable"))

    @cached_property
    def lost_members(self) -> set[str]:
        """The methods and properties that the old class had, and this one does not."""
        bases = [base for cls in self._ancestry for base in map(ast.unparse, cls.bases)]
        if not self._ancestry or not self.source.keys() >= set(bases):
            return set()
        nodes = (node for cls in self._ancestry for node in ast.walk(cls))
        stored = {
            n.attr for n in nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store
        }
        options = self.signature if self.function else None
        lost = old_members(self.old_name or "") - self._members.keys() - stored
        return {name for name in lost if not (options and options.names(name))}

    @property
    def _ancestry(self) -> list[ast.ClassDef]:
        cls = self.source.get(self.name)
        if not isinstance(cls, ast.ClassDef):
            return []
        return [cls, *(a for b in cls.bases for a in Piece(ast.unparse(b), self.source)._ancestry)]

    @property
    def _members(self) -> Definitions:
        return definitions_in(member for cls in reversed(self._ancestry) for member in cls.body)


@cache
def shipped_piece(name: str) -> Piece:
    return Piece(name)


@cache
def lost_keywords() -> set[str]:
    """The parameters that some function of TensorFlow 1 had, and its support code lacks."""
    pairs = (
        (piece.old_signature, piece.signature) for piece in map(Piece, rows("carried").values())
    )
    return {
        name
        for old, new in pairs
        if old and new
        for name in (*old.positional, *old.keyword_only)
        if not new.names(name)
    }
