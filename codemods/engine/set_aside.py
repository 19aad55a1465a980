"""Ignored, hidden and linked files: those that the project imports are read, the rest are noted."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from codemods.engine.diagnostic import Diagnostic
from codemods.project.layout import Layout
from codemods.sources.discovery import Tree, programs_in, read_into
from codemods.sources.scripts import imports_library
from codemods.sources.source import Unreadable


def with_set_aside(tree: Tree, paths: Sequence[Path]) -> Tree:
    """The tree, once what was set aside has been read or marked as passed over."""
    found = {file: top for top in sorted(tree.set_aside) for file in programs_in(top, tree)}
    if not found:
        return tree
    asked = {Path(os.path.abspath(path)) for path in paths}
    read = set(map(os.path.realpath, tree.sources))
    for file in _imported(tree, found.keys() - tree.sources.keys()):
        if (real := os.path.realpath(file)) in read:
            continue
        read.add(real)
        read_into(tree, file)
        if not asked.isdisjoint(file.parents):
            tree.targets.add(file)
        if not Path(real).is_relative_to(tree.root.resolve()):
            tree.outside.add(file)
    tree.sources = dict(sorted(tree.sources.items()))
    for file, top in found.items():
        if top not in tree.passed_over and not asked.isdisjoint(top.parents):
            if os.path.realpath(file) not in read and imports_library(file):
                tree.passed_over[top] = file
    tree.targets.update(tree.passed_over)
    return tree


def _imported(tree: Tree, unread: set[Path]) -> Iterator[Path]:
    """The unread files that sources import. Those that the caller reads are followed in turn."""
    layout = Layout(tree.root, [*tree.sources, *sorted(unread)], lambda p: tree.sources[p].text)
    importers = list(tree.sources)
    for importer in importers:
        for file in _run_by(importer, layout, tree):
            if file in unread:
                unread.remove(file)
                yield file
                importers += [file] * (file in tree.sources)


def _run_by(importer: Path, layout: Layout, tree: Tree) -> list[Path]:
    with suppress(Unreadable):
        imported = layout.imported_files(importer, tree.sources[importer].text)
        return [file for module in sorted(imported) for file in layout.run_to_import(module)]
    return []


def passed_over_notes(tree: Tree) -> Iterator[Diagnostic]:
    for top, file in tree.passed_over.items():
        what = "it" if top == file else f"{file.relative_to(top).as_posix()} in it"
        cause = f"this {tree.set_aside[top]} and was not checked, though {what} uses TensorFlow"
        step = "name it on the command line, or add it to `exclude` in [tool.tfmod]"
        yield Diagnostic(top, 1, 1, "skipped-file", f"{cause}; {step}", is_note=True)


def without_outside_fix(diagnostic: Diagnostic, tree: Tree) -> Diagnostic:
    """Other projects may share the code behind a link, so it changes only when it is named."""
    if not diagnostic.fix or diagnostic.path not in tree.outside:
        return diagnostic
    step = "`fix` changes a folder outside the project only if you name it"
    return replace(diagnostic, message=f"{diagnostic.message} ({step})", fix=None, assumes=None)
