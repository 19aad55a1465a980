"""Write the API of the TensorFlow that runs this script. `make snapshots` runs it on every era.

    python take_snapshot.py OUTPUT [OLDER_SNAPSHOT...]

Names in the older snapshots are tried too, since lazy modules hide some attributes from `dir`.
It runs on Python 3.7 and imports nothing from tfmod. `snapshot.py` describes the format.
"""

from __future__ import annotations

import enum
import importlib
import inspect
import re
import sys
import warnings
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

ABSENT = object()
OWN_MODULE = re.compile(r"tensorflow|keras|tensorboard")
NOT_WALKED = re.compile(
    r"\.(python|src|api|tools|core\.\w+|compiler|v[12]\.compat\.v[12]|v[12]\.raw_ops)$"
    r"|^tensorflow\.core$|^tensorflow\.contrib(\.\w+){3}$"
)
TAKEN_FROM_KWARGS = re.compile(
    r"""kwargs(?:\.pop\(|\.get\(|\[)\s*["'](\w+)["'](?!\]\s*=[^=])|["'](\w+)["'] in kwargs"""
)
LISTED_KWARGS = re.compile(r"allowed_kwargs = [{\[]([^}\]]*)")


class Entry:
    """One object, with every name that reaches it."""

    def __init__(self, value: Any, kind: str) -> None:
        self.value, self.kind = value, kind
        self.names: list[str] = []
        self.import_only: list[str] = []


def access(owner: Any, name: str) -> Any:
    try:
        value = getattr(owner, name)
    except Exception:
        return ABSENT
    # Keras 3 keeps `optimizers.legacy.*` as a class whose constructor only raises.
    is_stub = inspect.isclass(value) and value.__name__ == "LegacyOptimizerWarning"
    return ABSENT if is_stub else value


def imported(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit):
        return ABSENT


def listed_names(module: Any) -> list[str]:
    try:
        return dir(module)
    except (ImportError, AttributeError):  # A lazy module whose contents are gone.
        return []


def is_incidental(path: str, module: Any) -> bool:
    """Whether a module is only visible here because the code of its parent imports it."""
    name = str(access(module, "__name__")) if listed_names(module) else "tensorflow"
    if path.startswith("keras."):
        return name != path
    if re.match(r"tensorflow\.contrib\.\w+\.", path):
        return ".contrib." not in name
    return not OWN_MODULE.match(name)


def kind_of(path: str, value: Any) -> str:
    if issubclass(type(value), ModuleType):
        if is_incidental(path, value) or NOT_WALKED.search(path):
            return "value"
        return "namespace" if imported(path) is ABSENT else "module"
    if inspect.isclass(value):
        return "class"
    return "function" if inspect.isroutine(value) else "value"


def identity(path: str, value: Any) -> object:
    """Modules are walked once per path, and equal constants are not the same API."""
    is_shared = callable(value) or type(value).__name__ == "DType"
    return id(value) if is_shared and not inspect.ismodule(value) else path


def walk(known: dict[str, set[str]]) -> dict[object, Entry]:
    entries: dict[object, Entry] = {}
    queue: deque[tuple[str, Any, tuple[int, ...]]] = deque(
        (root, imported(root), ()) for root in ("tensorflow", "keras")
    )
    while queue:
        path, value, parents = queue.popleft()
        if value is ABSENT:
            continue
        kind = "value" if id(value) in parents else kind_of(path, value)
        entries.setdefault(identity(path, value), Entry(value, kind)).names.append(path)
        if kind in ("module", "namespace"):
            for name in sorted({*listed_names(value), *known[path]}):
                if not name.startswith("_"):
                    child = access(value, name)
                    child = imported(f"{path}.{name}") if child is ABSENT else child
                    queue.append((f"{path}.{name}", child, (*parents, id(value))))
    return entries


def add_import_only_names(entries: dict[object, Entry], known: dict[str, set[str]]) -> None:
    """Record where `from module import name` finds an object that no attribute chain reaches."""
    reached = {name for entry in entries.values() for name in entry.names}
    private = [name for name in sys.modules if re.match(r"tensorflow\.python\.|keras\.", name)]
    for path in sorted({*private, *known}):
        module = imported(path) if not path.startswith(("keras.api", "keras._")) else ABSENT
        for name in sorted({*listed_names(module), *known[path]}):
            full, value = f"{path}.{name}", access(module, name)
            if name.startswith("_") or full in reached or not callable(value):
                continue
            if id(value) in entries:
                entries[id(value)].import_only.append(full)
            elif name in known[path] and path in reached:
                entries[id(value)] = Entry(value, kind_of(full, value))
                entries[id(value)].import_only.append(full)


def default_text(value: Any) -> str:
    if type(value).__name__ == "DType":
        return f"tensorflow.{value.name}"
    text = repr(value)
    return text if re.fullmatch(r"[-\w.+]+|'[^'\t\\]*'|[(\[][-\w., ']*[)\]]", text) else "..."


def signature_text(function: Any, bound: bool) -> str:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return ""
    if bound and parameters and parameters[0].kind != parameters[0].VAR_POSITIONAL:
        del parameters[0]
    parts: list[str] = []
    for parameter in parameters:
        if parameter.kind == parameter.KEYWORD_ONLY and not any(p.startswith("*") for p in parts):
            parts.append("*")
        stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}.get(parameter.kind.name, "")
        has_default = parameter.default is not parameter.empty
        default = f"={default_text(parameter.default)}" if has_default else ""
        parts.append(f"{stars}{parameter.name}{default}")
    return f"({', '.join(parts)})"


def passed_on_keywords(functions: list[Any]) -> list[str]:
    """The keywords that `**kwargs` carries through a chain of overriding methods."""
    keywords: set[str] = set()
    for function in functions:
        try:
            parameters = inspect.signature(function).parameters.values()
            source = inspect.getsource(function)
        except (OSError, TypeError, ValueError):
            break
        if function is not functions[0]:
            keywords.update(p.name for p in parameters if "VAR_" not in p.kind.name)
        if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
            break
        keywords.update(a or b for a, b in TAKEN_FROM_KWARGS.findall(source))
        keywords.update(re.findall(r"""["'](\w+)["']""", " ".join(LISTED_KWARGS.findall(source))))
    return sorted(keywords - {"self"})


def overrides(cls: type, name: str) -> list[Any]:
    return [getattr(base, name) for base in cls.__mro__[:-1] if name in vars(base)]


def rows(entry: Entry, entries: dict[object, Entry]) -> Iterator[list[str]]:
    names = [" ".join(entry.names), " ".join(entry.import_only)]
    first = (entry.names or entry.import_only)[0]
    if entry.kind == "function" and ".raw_ops." not in first:
        keywords = passed_on_keywords([entry.value])
        yield ["function", *names, signature_text(entry.value, False), " ".join(keywords)]
    elif entry.kind == "class":
        bases = [base for base in entry.value.__mro__[1:-1] if id(base) in entries]
        bases = [base for base in bases if entries[id(base)].names]
        constructors = overrides(entry.value, "__init__")
        is_enum = issubclass(entry.value, enum.Enum)
        signature = signature_text(constructors[0], True) if constructors and not is_enum else ""
        keywords = passed_on_keywords(constructors)
        base_names = [entries[id(base)].names[0] for base in bases]
        yield ["class", *names, signature, " ".join(keywords), " ".join(base_names)]
        if ".contrib." not in first:
            yield from member_rows(entry.value, first, bases)
    else:
        yield [entry.kind, *names]


@lru_cache(maxsize=None)  # noqa: UP033
def instance_attributes(cls: type) -> set[str]:
    """What the methods of a class and of its bases assign to `self`."""
    own: set[str] = set()
    for member in vars(cls).values():
        with suppress(OSError, TypeError):
            source = inspect.getsource(member) if inspect.isfunction(member) else ""
            own.update(re.findall(r"self\.([a-z]\w*) = ", source))
    return own.union(*map(instance_attributes, cls.__bases__))


def member_rows(cls: type, owner: str, public_bases: list[type]) -> Iterator[list[str]]:
    """The members that a class does not simply inherit from another class in the snapshot."""
    for name in sorted({*dir(cls), *getattr(cls, "__members__", ()), *instance_attributes(cls)}):
        raw = inspect.getattr_static(cls, name, None)
        inherited = any(
            inspect.getattr_static(base, name, None) is raw
            and (hasattr(base, name) or name in instance_attributes(base))
            for base in public_bases
        )
        if inherited or (name.startswith("_") and name != "__call__"):
            continue
        member = access(cls, name)
        if inspect.isfunction(member) or inspect.ismethod(member):
            signature = signature_text(member, inspect.isfunction(raw))
            keywords = " ".join(passed_on_keywords(overrides(cls, name)))
            kind = "method" if inspect.isfunction(raw) else "function"
            yield [kind, f"{owner}.{name}", "", signature, keywords]
        elif name != "__call__":
            yield ["value", f"{owner}.{name}"]


def private_rows() -> Iterator[list[str]]:
    """Every module on disk that can be imported, with the names that it holds."""
    for package in ("tensorflow", "keras"):
        root = Path(imported(package).__file__).parent
        for file in sorted([*root.rglob("*.py"), *root.rglob("*.so")]):
            path = ".".join([package, *file.relative_to(root).with_suffix("").parts])
            path = re.sub(r"\.__init__$", "", path)
            if not re.match(
                r"tensorflow\.(python|core|compiler|lite\.python|tools)|keras\.src", path
            ):
                continue
            # Importing a script or another backend has effects, so only their existence is known.
            if file.suffix == ".so" or re.search(r"\.tools\b|_test$|\.(jax|torch|openvino)", path):
                yield [path, "*"]
            elif imported(path) is not ABSENT:
                names = [n for n in dir(imported(path)) if not re.search("^__|_eager_fallback$", n)]
                yield [path, " ".join(names)]


def write(path: Path, table: list[list[str]]) -> None:
    path.write_text("".join(sorted("\t".join(row).rstrip("\t") + "\n" for row in table)))


def main(output: Path, older: list[Path]) -> None:
    warnings.simplefilter("ignore")
    known: dict[str, set[str]] = defaultdict(set)
    for snapshot in older:
        for line in snapshot.read_text().splitlines():
            for name in line.split("\t")[1].split():
                owner, _, last = name.rpartition(".")
                known[owner].add(last)
    known.pop("", None)
    entries = walk(known)
    add_import_only_names(entries, known)
    write(output, [row for entry in entries.values() for row in rows(entry, entries)])
    if older:
        write(output.with_name("private.tsv"), list(private_rows()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(path) for path in sys.argv[2:]])
