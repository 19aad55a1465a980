"""The code uses a part of another library that fails beside today's TensorFlow.

Each file gets one finding for each such part, which lists the names that it uses and says what
takes their place. A library that works only with another package installed is a note. See
`docs/libraries.md`.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator

from packaging.requirements import Requirement

from codemods.api.libraries import failure, library_of
from codemods.domain.graphs.relocation import is_exported, references_through
from codemods.domain.libraries import new_import_for, replacement_for, works_here
from codemods.edits import Quoted, code, delete, insert_before
from codemods.project.guards import is_bypassed
from codemods.project.project import Module
from codemods.project.references import Reference, references
from codemods.rule import Finding, Fix, Note, Rule
from codemods.sources.notebook import Notebook
from codemods.sources.pins import entries_in
from codemods.syntax.tree import module_of

rule = Rule("broken-library", __doc__)


@rule.on_module
def broken(module: Module) -> Iterator[Finding]:
    by_part: dict[tuple[str, str], list[Reference]] = defaultdict(list)
    for reference in references(module):
        node = reference.node
        is_star = isinstance(node, ast.alias) and node.name == "*"
        # A star import of an emptied module works, and brings nothing.
        part = failure(f"{reference.name}.*" if is_star else reference.name)
        if part is None or is_bypassed(node) or works_here(reference):
            continue
        if not isinstance(node, ast.alias):
            by_part[part] += [] if replacement_for(reference) else [reference]
        elif new_import_for(node):
            continue
        elif is_star or is_exported(node):
            by_part[part].append(reference)
        elif not references_through(node):
            message = (
                f"{part[0]} {part[1].partition(';')[0]}; remove the import, which nothing uses"
            )
            yield Finding(node, message, Fix(delete(node)))
    for (name, rest), uses in by_part.items():
        if uses:
            cause, _, step = rest.partition("; ")
            yield Finding(uses[0].node, f"{name} {cause}{listing(name, uses)}; {step}")


def listing(part: str, uses: list[Reference]) -> str:
    inside = (use.name.removeprefix(part).lstrip(".") for use in uses)
    names = ", ".join(filter(None, dict.fromkeys(inside)))
    return f" (this file uses {names})" if names else ""


@rule.on_reference(when=library_of)
def unmet_need(reference: Reference) -> Iterator[Finding]:
    node, library = reference.node, library_of(reference.name)
    if library is None or not isinstance(node, ast.alias) or not is_first_import(reference):
        return
    module = module_of(node)
    for variable, value in library.environment.items():
        if not module.project.mentioning(variable):
            setting = code(
                "$os.environ[{key}] = {value}", key=Quoted(variable), value=Quoted(value)
            )
            message = f"{library.package} fails on import beside Keras 3; set {variable} to {value}"
            yield Finding(node, message, Fix(insert_before(node, setting)))
    uses = references_through(node)
    if uses and all(replacement_for(use) or failure(use.name) for use in uses):
        return
    for need in library.needs:
        installs = [module.source] if isinstance(module.source, Notebook) else []
        files = [*module.project.dependency_files(), *installs]
        if not any(entries_in(file, [Requirement(need).name]) for file in files):
            cause = f"{library.package} now fails on import without {need}"
            yield Note(node, f"{cause}; install that, and list it in a dependency file")


def is_first_import(reference: Reference) -> bool:
    library, found = library_of(reference.name), references(module_of(reference.node))
    return next(r for r in found if library_of(r.name) is library).node is reference.node
