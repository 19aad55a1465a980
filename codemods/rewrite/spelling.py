"""How a file writes a qualified name, and what it must import for that."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from codemods.api.aliases import KERAS, is_module, is_tensorflow, plain
from codemods.api.snapshot import PRIVATE, TODAY
from codemods.project.guards import is_bypassed
from codemods.project.names import External, Package, externals, meanings
from codemods.project.project import Module
from codemods.project.support_code.copies import is_in_support_cell
from codemods.syntax.reaching import definitions_at
from codemods.syntax.scopes import bound_name
from codemods.syntax.tree import dotted, function_of, implied, module_of, position

USUAL_NAMES = {"tensorflow": "tf", "numpy": "np"}


@dataclass(frozen=True, order=True)
class Import:
    """`from package import name as alias`, or a plain import if there is no package."""

    package: str
    name: str
    alias: str
    either_way: bool = False
    """It is written twice, as a relative import and as it stands, under `if __package__`."""

    def __str__(self) -> str:
        start = f"from {self.package} import" if self.package else "import"
        return f"{start} {self.name}" + (f" as {self.alias}" if self.alias != self.name else "")


@dataclass(frozen=True)
class Spelling:
    text: str
    relies_on: ast.alias | None = None
    needs: Import | None = None


def spell(name: str, place: ast.AST) -> Spelling:
    """The shortest way to write the name with the imports in force, or else with a new one."""
    if found := _through_imports(_equivalents(name), place):
        return found
    new = _with_new_import(name, module_of(place))
    # `import keras` would hide `from tensorflow import keras`, which has names of its own.
    if new.needs and new.needs.alias in dict(_imports_in_force(place)):
        return _through_imports(_synonyms(name), place) or new
    return new


def _synonyms(name: str) -> list[str]:
    """The object's other names in the same module of Keras, such as `losses.MSE`."""
    symbol, home = TODAY.get(name), plain(name).rpartition(".")[0]
    return [n for n in (symbol.names if symbol else ()) if plain(n).rpartition(".")[0] == home]


def _through_imports(names: list[str], place: ast.AST) -> Spelling | None:
    options = [
        Spelling(local + wanted.removeprefix(meaning.name), meaning.via)
        for wanted in names
        for local, meaning in _imports_in_force(place)
        if f"{wanted}.".startswith(f"{meaning.name}.")
        and (wanted == meaning.name or not _needs_from_import(wanted))
    ]
    return min(options, key=lambda option: option.text.count("."), default=None)


def _equivalents(name: str) -> list[str]:
    """The name, and today's other names for that object in the namespaces that mirror its own."""
    if not is_tensorflow(name):
        return [name]
    if KERAS.match(name):
        mirrored = [KERAS.sub(root, name) for root in ("keras", "tensorflow.keras")]
    else:
        mirrored = [name.replace("tensorflow", f"tensorflow.compat.{v}", 1) for v in ("v1", "v2")]
    known = [other for other in [name, *mirrored] if TODAY.has(other)]
    same = [o for o in known if TODAY.get(o) is TODAY.get(known[0]) or is_module(o)]
    return same if same and (KERAS.match(name) or not is_module(name)) else [name]


def _imports_in_force(place: ast.AST) -> Iterator[tuple[str, External]]:
    module = module_of(place)
    imported = {bound_name(alias) for alias in module.nodes(ast.alias)}
    starred = {"tf", "keras", "np", "K"} if "*" in imported else set()
    # The name that the author used at this very place comes first, be it an import or an alias.
    own = (dotted(getattr(place, "func", place)) or "").partition(".")[0]
    for local in dict.fromkeys(filter(None, [own, *sorted(imported - {"*"} | starred)])):
        bindings = definitions_at(place, local)
        read = implied(ast.Name(local, ast.Load()), place)
        if any(isinstance(meaning, Package) for meaning in meanings(read)):
            continue  # At times it is a module of the project's own.
        found = [meaning for meaning in externals(read) if not is_bypassed(meaning.via)]
        in_time = function_of(place) or all(position(b) < position(place) for b in bindings)
        in_time = in_time and not any(map(is_in_support_cell, bindings))
        if len({meaning.name for meaning in found}) == 1 and in_time and _works_today(found[0]):
            if local == own or all(isinstance(binding, ast.alias) for binding in bindings):
                yield local, found[0]


def _works_today(meaning: External) -> bool:
    if not is_tensorflow(meaning.name):
        return True
    return not PRIVATE.match(meaning.name) and not TODAY.missing_part(
        meaning.name, meaning.imported
    )


def _needs_from_import(name: str) -> bool:
    """Whether only `from module import name` reaches it, as for the cells of `rnn_cell`."""
    if PRIVATE.match(name) or name.startswith("collections.abc."):
        return True
    return is_tensorflow(name) and not TODAY.has(name) and TODAY.get(name) is not None


def _with_new_import(name: str, module: Module) -> Spelling:
    name = next(iter(_equivalents(name)))
    package, _, last = name.rpartition(".")
    if _needs_from_import(name):
        head = package, last
    elif name.startswith("tensorflow.keras.") and "keras" not in module.identifiers:
        head = "tensorflow", "keras"
    else:
        head = "", name.partition(".")[0]
    needs = new_import(*head, module)
    if needs.alias.startswith("keras_"):
        return _with_new_import(f"tensorflow.{name}", module)
    imported = ".".join(filter(None, head))
    return Spelling(needs.alias + name.removeprefix(imported), needs=needs)


def new_import(package: str, name: str, module: Module) -> Import:
    usual = USUAL_NAMES.get(name, name) if not package else name
    aliases = (usual, name, *(f"{usual}_{number}" for number in range(2, 99)))
    wanted = f"{package}.{name}".lstrip(".")
    return Import(package, name, next(a for a in aliases if _is_free(a, wanted, module)))


def _is_free(local: str, wanted: str, module: Module) -> bool:
    """A name that only stands for the same library, in a function or further down, is free too."""
    if local not in module.identifiers:
        return True
    imports = [alias for alias in module.nodes(ast.alias) if bound_name(alias) == local]
    named = {meaning.name for alias in imports for meaning in externals(alias)}
    bound = [node for name, node in module.bound_names() if name == local]
    return bool(named) and named <= set(_equivalents(wanted)) and len(bound) == len(imports)
