"""Support modules on disk and in git. Excluded or ignored, the code still needs them."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from codemods.sources.discovery import Tree, read_into
from codemods.sources.git import checkout_of, git
from codemods.support import MODULE_NAME, MODULE_NAMES


def with_support_files(tree: Tree) -> Tree:
    """The tree, once it holds each support module and knows which of them git lacks."""
    for module in list(_named_like_support(tree.sources, tree.root)):
        if module not in tree.sources:
            read_into(tree, module)
        if staged := _staged_without(module):
            tree.untracked_support[module] = staged
    tree.sources = dict(sorted(tree.sources.items()))
    return tree


def _named_like_support(files: Collection[Path], root: Path) -> Iterator[Path]:
    """The modules with such a name, whoever wrote them, beside these files or above them."""
    parents = {file.parent for file in files}
    folders = {f for parent in parents for f in [parent, *parent.parents] if f.is_relative_to(root)}
    for path in (path for folder in sorted(folders) for path in folder.glob(f"{MODULE_NAME}*")):
        module = path if path.suffix == ".py" else path / "__init__.py"
        if MODULE_NAMES.fullmatch(path.name.removesuffix(".py")) and os.path.isfile(module):
            yield module


def _staged_without(module: Path) -> set[Path]:
    """If git does not track a module, the files that name it as the next commit would hold them."""
    checkout = checkout_of(module.parent)
    if checkout is None:
        return set()
    name = module.relative_to(checkout).as_posix()
    listing = "--literal-pathspecs", "ls-files", "--", name
    if git(checkout, *listing, index_of_hook=True) != b"":
        return set()
    search = "grep", "--cached", "--no-textconv", "--no-color", "-lzwIF", module.stem
    found = git(checkout, *search, index_of_hook=True) or b""
    return {checkout / os.fsdecode(name) for name in found.split(b"\0") if name}
