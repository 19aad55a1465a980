"""Values that a library hands to the program: command line options, and pytest's parameters."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from codemods.infer.keys import key_of
from codemods.infer.values import Unknown, Value, returned, yielded
from codemods.project.mentions import attribute_reads
from codemods.project.names import qualified
from codemods.project.project import Module
from codemods.project.queries import query
from codemods.syntax.implied import Outside, literal, once
from codemods.syntax.tree import (
    Function,
    call_given,
    call_of,
    dotted,
    function_of,
    last_name,
    module_of,
    parent,
)

FLAG_KINDS = ("string", "integer", "float", "bool", "boolean", "enum", "list", "multi_string")
DEFINE = tuple(f"DEFINE_{kind}" for kind in FLAG_KINDS)
FLAG_TYPES: dict[str | None, str] = {"DEFINE_integer": "int", "DEFINE_float": "float"}
ADD = ("add_argument", "add_option")
SWITCHES = {"store_true": (False, True), "store_false": (True, False)}
PARSE = ("parse_args", "parse_known_args", "parse_intermixed_args")


def is_parsed_options(node: ast.AST) -> bool:
    """Whether this origin is what argparse gives."""
    call = node.value if isinstance(node, ast.Subscript) else node
    return isinstance(call, ast.Call) and last_name(call.func) in PARSE


def option_values(near: Module, name: str, definers: tuple[str, ...] = ADD) -> list[Value]:
    """What the code shows of an option: its default and its choices. Users may give anything."""
    options = _options_named(near, name, definers)
    return [Value(node) for option in options for node in _shown_values(option, name)]


def _options_named(near: Module, name: str, definers: tuple[str, ...]) -> list[ast.Call]:
    """Scripts often each have their own `--output`, so a file's own outranks the others."""
    if own := _options(near, definers).get(name):
        return own
    modules = dict.fromkeys(m for word in definers for m in near.project.mentioning(word, near))
    defining = (module for module in modules if name in _options(module, definers))
    related = (m for m in defining if definers != ADD or _are_linked(near, m))
    return [option for module in related for option in _options(module, definers)[name]]


def option_type(origin: Value) -> str | None:
    """The builtin, such as `float`, that the text given for this option is converted with."""
    node = origin.node
    if not isinstance(origin, Unknown) or not isinstance(node, ast.Attribute):
        return None
    definers = DEFINE if qualified(node) else ADD
    types = {
        _declared_type(option) for option in _options_named(module_of(node), node.attr, definers)
    }
    return types.pop() if len(types) == 1 else None


def _declared_type(option: ast.Call) -> str | None:
    given = {keyword.arg: keyword.value for keyword in option.keywords}
    if "nargs" in given or "action" in given:
        return None
    return FLAG_TYPES.get(last_name(option.func)) or (
        dotted(given["type"]) if "type" in given else None
    )


def _are_linked(first: Module, second: Module) -> bool:
    importers = first.project.importers_of
    return first.path in importers(second.path) or second.path in importers(first.path)


@query
def _options(module: Module, definers: tuple[str, ...]) -> dict[str, list[ast.Call]]:
    found = defaultdict(list)
    for word in definers:
        for call in filter(None, map(call_of, [*module.attributes(word), *module.reads(word)])):
            found[_destination(call)].append(call)
    for call in filter(None, map(call_of, module.attributes("set_defaults"))):
        for keyword in call.keywords:
            found[keyword.arg or ""].append(call)
    return dict(found)


def _destination(option: ast.Call) -> str:
    named = [keyword.value for keyword in option.keywords if keyword.arg in ("dest", "name")]
    words = option.args[:1] if last_name(option.func) in DEFINE else option.args
    flags = [
        flag.value
        for flag in named or words
        if isinstance(flag, ast.Constant) and type(flag.value) is str
    ]
    long = next((flag for flag in flags if flag.startswith("--")), next(iter(flags), ""))
    return long.lstrip("-").replace("-", "_")


def _shown_values(option: ast.Call, name: str) -> Iterator[ast.expr]:
    given = {keyword.arg: keyword.value for keyword in option.keywords}
    if last_name(option.func) == "set_defaults":
        given = {"default": given[name]}
    if last_name(option.func) in DEFINE:
        roles = ["name", "default", "choices"][
            : 3 if last_name(option.func) == "DEFINE_enum" else 2
        ]
        given |= zip(roles, option.args, strict=False)
    yield from (given[role] for role in ("default", "const") if role in given)
    if "nargs" not in given:
        yield from getattr(given.get("choices") or given.get("enum_values"), "elts", [])
    yield from (
        literal(flag, option)
        for flag in SWITCHES.get(getattr(given.get("action"), "value", ""), ())
    )


def injected(function: Function, name: str) -> list[Value]:
    """What pytest or click gives for a parameter."""
    found: list[Value] = []
    for call in _decorator_calls(function, "click.option", "click.argument"):
        if _destination(call) == name:
            found += [*map(Value, _shown_values(call, name)), Value(once(call, Outside, Outside))]
    for call in _decorator_calls(function, "pytest.mark.parametrize"):
        if name in (names := _parametrized(call)):
            case = Value(call.args[1]).each()
            found.append(case.item(names.index(name)) if names[1:] else case)
    if found or not (getattr(function, "name", "").startswith("test") or _is_fixture(function)):
        return found
    fixtures = _fixtures(module_of(function), name)
    return [Value(given) for fixture in fixtures for given in returned(fixture) + yielded(fixture)]


def injected_as(source: ast.AST) -> list[ast.AST]:
    """The reverse: where a fixture's result, an option's default or a test's cases turn up."""
    home, call = module_of(source), call_given(source)
    if isinstance(source, ast.FunctionDef) and _is_fixture(source):
        modules = home.project.mentioning(source.name)
        named = (p for module in modules for p in module.nodes(ast.arg) if p.arg == source.name)
        return [
            p
            for p in named
            if source in _fixtures(module_of(p), p.arg) and function_of(p) is not source
        ]
    if call and last_name(call.func) in (*ADD, *DEFINE):
        return [*attribute_reads(home, _destination(call))]
    if call and last_name(call.func) == "set_defaults":
        return [*attribute_reads(home, getattr(parent(source), "arg", None) or "")]
    return []


def _decorator_calls(function: Function, *names: str) -> list[ast.Call]:
    calls = (d for d in getattr(function, "decorator_list", []) if isinstance(d, ast.Call))
    return [call for call in calls if qualified(call.func) in names]


def _parametrized(call: ast.Call) -> list[str]:
    if len(call.args) < 2:
        return []
    words = (key_of(Value(word)) for word in getattr(call.args[0], "elts", call.args[:1]))
    return [name for word in words for name in str(word).replace(",", " ").split()]


def _is_fixture(function: Function) -> bool:
    decorators = getattr(function, "decorator_list", [])
    return any(qualified(getattr(d, "func", d)) == "pytest.fixture" for d in decorators)


def _fixtures(test: Module, name: str) -> list[ast.FunctionDef]:
    """The fixtures of that name in the test's own file, or else in a conftest.py above it."""
    above = (folder / "conftest.py" for folder in test.path.parents)
    shared = (test.project.module(path) for path in above if path in test.project.modules)
    for module in [test, *filter(None, shared)]:
        if found := [f for f in module.nodes(ast.FunctionDef) if f.name == name and _is_fixture(f)]:
            return found
    return []
