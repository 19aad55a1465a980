"""The direction of imports, as docs/architecture.md draws it."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "codemods"
LAYERS = [
    {"commands"},
    {"report"},
    {"verify"},
    {"engine"},
    {"rules", "rewrite"},
    {"rule"},
    {"edits"},
    {"eras"},
    {"domain"},
    {"infer"},
    {"project"},
    {"syntax"},
    {"examples"},
    {"sources", "api"},
    {"config", "support"},
    {"errors", "cache_folder", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
FILES = sorted(p for p in PACKAGE.rglob("*.py") if "before_after" not in p.parts)


def imported_by(path):
    """Without what only annotations need: a node's type names the module that holds it."""
    tree = ast.parse(path.read_bytes())
    tree.body = [
        s for s in tree.body if getattr(getattr(s, "test", s), "id", "") != "TYPE_CHECKING"
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_a_module_imports_only_from_layers_below_it(path):
    own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    for name in imported_by(path):
        top, _, rest = name.partition(".")
        if top == "codemods" and (other := rest.partition(".")[0]) != own:
            assert LEVEL[other] > LEVEL[own], name
        assert top != "libcst" or own == "rewrite", name
        assert top not in ("tensorflow", "keras") or own in ("support", "verify"), name
