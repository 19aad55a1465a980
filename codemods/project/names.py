"""What a dotted name stands for, through imports, aliases, star imports and re-exports."""

import ast
from pathlib import Path
from typing import NamedTuple

from codemods.api.aliases import canonical, is_tensorflow, symbols
from codemods.api.snapshot import TODAY
from codemods.project.project import Module, Project
from codemods.project.queries import RUNNING, Answer, Answers, Query, current_query, memoized
from codemods.syntax.reaching import definitions, flow_of
from codemods.syntax.tree import dotted, module_of, parent, scope_of, walk


class External(NamedTuple):
    """Something from outside the project."""

    name: str
    imported: str
    """The start of `name` that the import statement spelt out."""
    via: ast.alias


class Package(NamedTuple):
    """A module or package of the project's own."""

    path: Path
    project: Project

    @property
    def module(self) -> Module | None:
        return self.project.module(self.project.layout.file_of(self.path))


Meaning = External | Package | ast.AST
"""A library's name, one of the project's modules, or the node that binds a name in the project."""
NAMES = (ast.Name, ast.Attribute, ast.alias)


def qualified(node: ast.AST) -> str | None:
    """The full name of a library's object, as this code spells it: `tensorflow.nn.relu`."""
    found = node.__dict__.get("meanings")
    if found is None:
        if type(node) not in NAMES or not may_be_imported(node):
            return None
        found = meanings(node)
    for meaning in found:
        if type(meaning) is External:
            return meaning.name
    return None


def refers_to(node: ast.AST, *names: str) -> bool:
    """Whether the node is one of these library objects, under any of its aliases."""
    return any(canonical(e.name) in map(canonical, names) for e in externals(node))


def is_choice(node: ast.AST) -> bool:
    """Whether this is a variable that is set to one library object here, and another there."""
    if not isinstance(node, ast.Name) or len(meanings(node)) < 2:
        return False
    distinct = {canonical(m.name) if isinstance(m, External) else m for m in meanings(node)}
    bindings = definitions(node)
    return len(distinct) > 1 and {type(binding) for binding in bindings} == {ast.Name}


def externals(node: ast.AST) -> list[External]:
    """There are several where a name is imported in more than one way, as in a fallback."""
    found = _imported_meanings(node)
    return [meaning for meaning in found if type(meaning) is External] if found else []


def _imported_meanings(node: ast.AST) -> tuple[Meaning, ...]:
    found: tuple[Meaning, ...] | None = node.__dict__.get("meanings")
    if found is not None:
        return found
    return meanings(node) if may_be_imported(node) else ()


def meanings(node: ast.AST) -> tuple[Meaning, ...]:
    found: tuple[Meaning, ...] | None = node.__dict__.get("meanings")
    if found is not None:
        return found
    if not isinstance(node, NAMES):
        return ()
    running, answers = RUNNING[-1], node.scope.module.answers  # type: ignore[union-attr]
    if known := answers.get(node):
        running.looked_at.append(known)
        return known.answer  # type: ignore[no-any-return]
    if (found := _at_a_glance(node)) is not None:
        node.__dict__["meanings"] = found
        return found
    if node in running.memo:
        running.guesses += 1
        return running.memo[node]  # type: ignore[no-any-return]
    return _resolve_and_keep(node, running, answers)


def _at_a_glance(node: ast.Name | ast.Attribute | ast.alias) -> tuple[Meaning, ...] | None:
    """The usual cases, which rest on no other file and so need no bookkeeping."""
    if type(node) is ast.Name:
        bindings = definitions(node)
        if not may_be_imported(node) and not any(map(aliased, bindings)):
            return tuple(bindings)
        is_import = len(bindings) == 1 and type(bindings[0]) is ast.alias
        return bindings[0].__dict__.get("meanings") if is_import else None
    if type(node) is not ast.Attribute:
        return None
    if not may_be_imported(node):
        return ()
    owners = node.value.__dict__.get("meanings") or _at_a_glance(node.value)  # type: ignore[arg-type]
    if owners is None or len(owners) != 1 or type(owner := owners[0]) is not External:
        return None
    full = f"{owner.name}.{node.attr}"
    # The file may have patched a missing name in.
    is_missing = is_tensorflow(full) and not TODAY.get(full)
    return None if is_missing else (External(full, owner.imported, owner.via),)


def may_be_imported(node: ast.AST) -> bool:
    """A test by spelling, which spares most names the search for their bindings."""
    while type(node) is ast.Attribute:
        node = node.value
    if type(node) is not ast.Name:
        return type(node) is ast.alias
    roots = node.scope.module.imported_names  # type: ignore[attr-defined]
    return node.id in roots or "*" in roots


def _resolve_and_keep(
    node: ast.Name | ast.Attribute | ast.alias, running: Query, answers: Answers
) -> tuple[Meaning, ...]:
    """Keep the answer for as long as it holds: on the node, as a fact, or for this query."""
    guesses, looked_at, start = running.guesses, running.looked_at, len(running.looked_at)
    running.memo[node] = ()  # Imports and aliases can be circular.
    resolved = _resolve(node)
    found = running.memo[node] = tuple(dict.fromkeys(resolved) if resolved[1:] else resolved)
    if running.guesses != guesses:
        return found
    if len(looked_at) == start:
        node.__dict__["meanings"] = found
    else:
        answers[node] = Answer(found, (*looked_at[start:], module_of(node)), answers.revision)
        looked_at[start:] = [answers[node]]
    return found


def _resolve(node: ast.Name | ast.Attribute | ast.alias) -> list[Meaning]:
    if isinstance(node, ast.alias):
        return _imported(node)
    if isinstance(node, ast.Attribute):
        found = [meaning for owner in meanings(node.value) for meaning in member(owner, node.attr)]
        return _patched_in(node, found) or found
    if bindings := definitions(node):
        return [meaning for binding in bindings for meaning in _bound(binding)]
    return _from_stars(module_of(node), node.id)


def _patched_in(node: ast.Attribute, found: list[Meaning]) -> list[Meaning]:
    """After `tf.gfile = tf.io.gfile`, that name is the file's own, and is not missing."""
    name = found[0].name if found and isinstance(found[0], External) else None
    if name is None or not is_tensorflow(name) or TODAY.get(name):
        return []
    stores = (
        s for scope in scope_of(node).visible for s in scope.bindings.get(dotted(node) or "", [])
    )
    return [meaning for store in stores for meaning in _bound(store)]


def _bound(binding: ast.AST) -> tuple[Meaning, ...]:
    if isinstance(binding, ast.alias):
        return meanings(binding)
    value = aliased(binding)
    found = meanings(value) if value else ()
    is_alias = found and all(isinstance(m, External | Package | ast.ClassDef) for m in found)
    return found if is_alias else (binding,)


def aliased(binding: ast.AST) -> ast.expr | None:
    """The right side of `layers = tf.keras.layers`, given the left."""
    statement = parent(binding)
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
        return statement.value if dotted(statement.value) else None
    return None


def member(owner: Meaning, name: str) -> list[Meaning]:
    if isinstance(owner, External):
        return [External(f"{owner.name}.{name}", owner.imported, owner.via)]
    if isinstance(owner, ast.AST):
        return []
    found = global_meanings(owner.module, name) if owner.module else []
    submodule = owner.project.layout.children[owner.path].get(name)
    return found or ([Package(submodule, owner.project)] if submodule else [])


def global_meanings(module: Module, name: str) -> list[Meaning]:
    """What a module's global stands for once the module has been imported."""
    scope = module.scope_binding(name)
    if scope is None:
        return _from_stars(module, name)
    flow = flow_of(scope, name)
    return [meaning for binding in flow.at_end() + flow.elsewhere for meaning in _bound(binding)]


def _imported(alias: ast.alias) -> list[Meaning]:
    statement, module = parent(alias), module_of(alias)
    locate = module.project.layout.locate
    if isinstance(statement, ast.ImportFrom):
        if path := locate(module.path, statement.module or "", statement.level):
            package = Package(path, module.project)
            return [package] if alias.name == "*" else member(package, alias.name)
        name = f"{statement.module}.{alias.name}".removesuffix(".*")
        return [] if statement.level else [External(name, name, alias)]
    name = alias.name if alias.asname else alias.name.partition(".")[0]
    path = locate(module.path, name) if locate(module.path, alias.name) else None
    return [Package(path, module.project) if path else External(name, name, alias)]


def _from_stars(module: Module, name: str) -> list[Meaning]:
    scope = module.scope_binding("*")
    if scope is None:
        return []
    current_query().guesses += 1
    memo = current_query().memo
    if (module, name) not in memo:
        memo[module, name] = []
        stars = reversed(scope.bindings["*"])
        found = (_starred(owner, name) for star in stars for owner in meanings(star))
        memo[module, name] = next(filter(None, found), [])
    answer: list[Meaning] = memo[module, name]
    return answer


def _starred(owner: Meaning, name: str) -> list[Meaning]:
    if isinstance(owner, External):
        full = f"{owner.name}.{name}"
        return [External(full, owner.imported, owner.via)] if any(symbols(full)) else []
    module = owner.module if isinstance(owner, Package) else None
    if module is None:
        return []
    listed = exported_names(module)
    is_exported = not name.startswith("_") if listed is None else name in listed
    return global_meanings(module, name) if is_exported else []


@memoized
def exported_names(module: Module) -> set[object] | None:
    """The names in `__all__`, if the module has one that is written out."""
    scope = module.scope_binding("__all__")
    statements = [parent(b) or b for b in scope.bindings["__all__"]] if scope else []
    if not statements or walk(statements, ast.Call):
        return None
    return {constant.value for constant in walk(statements, ast.Constant)}
