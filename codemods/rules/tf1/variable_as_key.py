"""A variable is a dict's key or a set's member, and can no longer be hashed.

In TensorFlow 1 a variable was equal only to itself. Today `==` compares the values, so hashing
raises, and `variable in some_list` gives another answer or raises too. The fix makes the container
one that goes by identity. Session code keeps the old behaviour, and is left alone.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.graph_mode import programs_of
from codemods.domain.graphs.weight_lists import joined_lists
from codemods.edits import Code, code, replace
from codemods.infer import infer
from codemods.infer.models.kinds import Kind, is_weight_list, listed, may_be
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import call_of, last_name

rule = Rule("variable-as-key", __doc__)

NAMES = ("Variable", "variable", "get_variable", "add_weight")
CAUSE = "variables can no longer be hashed"


@rule.on_module
def hashed(module: Module) -> Iterator[Finding]:
    if era_of(module).is_current or not names_variables(module):
        return
    if any(program.graph_code or program.switches for program in programs_of(module)):
        return
    for container in dict.fromkeys(containers_of_variables(module)):
        if not support_name(getattr(container, "func", container)):
            new = by_identity(container)
            step = "use a container that goes by identity" if new else "use id(variable) as the key"
            fix = Fix(replace(container, new)) if new else None
            yield Finding(container, f"{CAUSE}; {step}", fix)
    if era_of(module).is_tf1:
        yield from searched(module)


def names_variables(module: Module) -> bool:
    """Tracing every key is costly, so it is done only in a file that gets hold of variables."""
    members = (*NAMES, *listed("weight_lists"), *listed("keras_weight_lists"))
    return any(module.attributes(name) or module.reads(name) for name in members)


def containers_of_variables(module: Module) -> Iterator[ast.AST]:
    yield from (made for made in module.nodes(ast.DictComp) if is_variable(made.key))
    yield from (made for made in module.nodes(ast.Dict) if any(map(is_variable, made.keys)))
    yield from (made for made in module.nodes(ast.SetComp) if is_variable(made.elt))
    yield from (made for made in module.nodes(ast.Set) if any(map(is_variable, made.elts)))
    for name in (*module.reads("set"), *module.reads("dict")):
        match call_of(name) if not definitions(name) else None:
            case ast.Call(args=[ast.Call(ast.Name("zip"), [keys, _])]) as call if name.id == "dict":
                if holds_variables(Value(keys)):
                    yield call
            case ast.Call(args=[keys]) as call if name.id == "set" and holds_variables(Value(keys)):
                yield call
    for store in module.nodes(ast.Subscript):
        if isinstance(store.ctx, ast.Store) and is_variable(store.slice):
            yield from containers(store.value)
    for method in (*module.attributes("add"), *module.attributes("setdefault")):
        added = adding.args[:1] if (adding := call_of(method)) else []
        if added and (found := containers(method.value)) and is_variable(added[0]):
            yield from found


def containers(holder: ast.expr) -> list[ast.AST]:
    """The dicts and sets that it may be. An array takes a variable as its index just as before."""
    names = ("dict", "set", "OrderedDict", "defaultdict")
    return [
        node
        for node in (found.node for found in infer(holder))
        if isinstance(node, ast.Dict | ast.DictComp | ast.Set | ast.SetComp)
        or (isinstance(node, ast.Call) and last_name(node.func) in names)
    ]


def by_identity(container: ast.AST) -> Code | None:
    match container:
        case ast.DictComp(key, value, loops):
            pairs = code("({key}, {value})", key=key, value=value)
            return code("$support.VariableDict({pairs} {loops})", pairs=pairs, loops=spelt(loops))
        case ast.SetComp(member, loops):
            return code("$support.VariableSet({member} {loops})", member=member, loops=spelt(loops))
        case ast.Set(members):
            return code("$support.VariableSet([{members}])", members=members)
        case ast.Dict(keys, values) if all(keys):
            both = zip(filter(None, keys), values, strict=True)
            items = [code("({key}, {value})", key=key, value=value) for key, value in both]
            return code(f"$support.VariableDict({'[{items}]' * bool(items)})", items=items)
        case ast.Call(func, args, []) if last_name(func) != "defaultdict":
            kind = "VariableSet" if last_name(func) == "set" else "VariableDict"
            return code(f"$support.{kind}({{args}})", args=args)
    return None


def spelt(loops: list[ast.comprehension]) -> Code:
    first, *rest = loops
    text = code("for {target} in {items}", target=first.target, items=first.iter)
    for test in first.ifs:
        text = code("{text} if {test}", text=text, test=test)
    return code("{text} {rest}", text=text, rest=spelt(rest)) if rest else text


def searched(module: Module) -> Iterator[Finding]:
    for test in module.nodes(ast.Compare):
        match test:
            case ast.Compare(member, [ast.In() | ast.NotIn()], [items]) if is_variable(member):
                if infer(items).may(is_list):
                    new = code("$support.VariableSet({items})", items=items)
                    is_sure = infer(items).must(is_list) and not may_be(member, Kind.CONTAINER)
                    fix = Fix(replace(items, new)) if is_sure else None
                    cause = "`in` now compares the values of variables"
                    yield Finding(test, f"{cause}; look for the variable itself", fix, silent=True)


def is_list(items: Value) -> bool:
    return may_be(items, Kind.SEQUENCE) or any(map(is_variable_list, joined_lists(items)))


def is_variable(node: ast.expr | None) -> bool:
    if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        return False
    loops = (found.at(found.node.value) for found in infer(node) if isinstance(found.node, Each))
    return may_be(node, Kind.VARIABLE) or any(map(holds_variables, loops))


def holds_variables(items: Value) -> bool:
    return any(map(is_variable_list, joined_lists(items))) or may_be(items.each(), Kind.VARIABLE)


def is_variable_list(items: Value) -> bool:
    """Not only layers have `trainable_variables`."""
    return getattr(items.node, "attr", None) == "trainable_variables" or is_weight_list(items)
