"""The files that a value can travel between.

Hundreds of scripts may share one helper and spell everything alike, yet none sees another's values.
"""

from pathlib import Path

from codemods.project.project import Module, Project
from codemods.project.queries import query, summary

LOADERS = ("import_module", "__import__", "spec_from_file_location", "run_path", "exec")
MAX_FILES = 40


def running_with(module: Module, word: str) -> list[Module]:
    """The modules that may hold this word, and may run in one process with this one."""
    program = _program(module)
    return module.project.mentioning(word, module) if program is None else program


@query
def _program(module: Module) -> list[Module] | None:
    paths = _files_run_by(module)
    return None if paths is None else list(filter(None, map(module.project.module, paths)))


@summary
def _files_run_by(script: Module) -> list[Path] | None:
    """None unless it is a script with a small program, which nothing else may load."""
    project, files = script.project, [script.path]
    is_loaded = project.is_imported(script.path) or script.path.stem in ("__init__", "conftest")
    if is_loaded or _loads_by_name(project, script.group):
        return None
    for file in files:
        run = (path for one in project.imports[file] for path in project.layout.run_to_import(one))
        files += sorted(script.group.intersection(run).difference(files))
        if len(files) > MAX_FILES:
            return None
    return sorted(files)


@summary
def _loads_by_name(project: Project, group: frozenset[Path]) -> bool:
    naming = ((word, module) for word in LOADERS for module in project.mentioning(word, group))
    return any(module.reads(word) or module.attributes(word) for word, module in naming)
