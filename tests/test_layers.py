"""The direction of imports, as docs/architecture.md draws it."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "codemods"
LAYERS = [
    {"commands"},
    {"report"},
    {"convert"},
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
        assert top not in ("tensorflow", "keras") or own in ("support", "verify", "convert"), name


DOMAINS = ["data", "graphs", "keras"]
BENEATH_THE_MODEL = (
    *(f"codemods.infer.{name}." for name in ("solver", "flows", "attributes", "members")),
    *(f"codemods.infer.{name}." for name in ("parameters", "changes", "elements", "variables")),
    "codemods.project.queries.current_query",
)
RULES = [path for path in FILES if path.is_relative_to(PACKAGE / "rules")]
ANALYSIS = [p for p in FILES if p.relative_to(PACKAGE).parts[0] in ("rules", "domain", "infer")]


def test_a_domain_imports_only_those_after_it():
    for place, domain in enumerate(DOMAINS):
        above = tuple(f"codemods.domain.{other}." for other in DOMAINS[:place])
        for path in (PACKAGE / "domain" / domain).glob("*.py"):
            assert not [name for name in imported_by(path) if name.startswith(above)], path


def test_no_rule_reaches_beneath_the_value_model():
    imports = ((path.name, name) for path in RULES for name in imported_by(path))
    assert [found for found in imports if found[1].startswith(BENEATH_THE_MODEL)] == []


def test_no_rule_imports_another():
    homes = [path for path in RULES if "\nrule = Rule(" in path.read_text()]
    modules = {path: path.relative_to(PACKAGE.parent).with_suffix("").parts for path in homes}
    rules = {".".join(parts).removesuffix(".__init__"): path for path, parts in modules.items()}
    for path in RULES:
        others = tuple(f"{rule}." for rule, home in rules.items() if not is_part_of(path, home))
        assert not [n for n in imported_by(path) if n.startswith(others)], path


def is_part_of(path, rule):
    return rule.name == "__init__.py" and path.parent == rule.parent


@pytest.mark.parametrize(
    "unnoted", ["lineno", "end_lineno", "project.root", "module.index", ".file"]
)
def test_no_rule_looks_where_the_cache_does_not_see(unnoted):
    """Use `where` for a line's number, `on_disk` for the root, and a module's own lookups."""
    paths = (path for path in ANALYSIS if path.relative_to(PACKAGE).parts[0] != "infer")
    reads = [
        f"{path.name}:{node.lineno}"
        for path in paths
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr == unnoted.rpartition(".")[2]
        if ast.unparse(node).endswith(unnoted)
    ]
    assert reads == []


def test_no_answer_is_read_from_the_text_of_a_file():
    reads = [
        f"{path.name}:{node.lineno}"
        for path in ANALYSIS
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and ast.unparse(node).endswith("source.text")
    ]
    assert reads == []
