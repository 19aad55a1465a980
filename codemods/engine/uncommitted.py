"""Reports a commit that would import support code and not hold it, as after `git commit -a`."""

from collections.abc import Iterator

from codemods.engine.diagnostic import Diagnostic, at_offset
from codemods.project.project import Project
from codemods.project.support_code.imports import support_imports
from codemods.sources.discovery import Tree
from codemods.syntax.tree import span


def uncommitted_support(project: Project, tree: Tree) -> Iterator[Diagnostic]:
    for home, staged in tree.untracked_support.items():
        for module in filter(None, map(project.module, staged & project.sources.keys())):
            imports = (i for i in support_imports(module) if i.home and i.home.path == home)
            if found := next(imports, None):
                cause = f"git holds this import, but does not track {found.shown(home)}"
                message = f"{cause}; `git add` it, and take it out of any .gitignore"
                start = span(found.alias)[0]
                yield at_offset(module.source, start, "support-import", message, blocks_import=True)
