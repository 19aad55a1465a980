"""A variable is a dict's key or a set's member, and can no longer be hashed.

In TensorFlow 1 a variable was equal only to itself. Today `==` compares the values, so hashing
raises, and `variable in some_list` gives another answer or raises too. The fix makes the container
one that goes by identity. Session code keeps the old behaviour, and is left alone.
"""

import ast
from collections.abc import Iterator

from codemods.domain.graphs.graph_mode import programs_of
from codemods.edits import Code, code, replace
from codemods.infer import infer
from codemods.infer.calls import as_call
from codemods.infer.models.kinds import (
    is_weight,
    is_weight_list,
)
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.project.support_code.copies import support_name
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.implied import Each
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import call_of, last_name

rule = Rule("variable-as-key", __doc__)

MAKERS = (
    *("tensorflow.Variable", "tensorflow.get_variable", "tensorflow.contrib.eager.Variable"),
    "keras.backend.variable",
)
WORDS = ("Variable", "variable", "weights", "add_weight")
CAUSE = "variables can no longer be hashed"


@rule.on_module
def hashed(module: Module) -> Iterator[Finding]:
    if era_of(module.tree).is_current or not any(word in module.source.text for word in WORDS):
        return
    if any(program.graph_code or program.switches for program in programs_of(module)):
        return
    for container in dict.fromkeys(containers_of_variables(module)):
        if not support_name(getattr(container, "func", container)):
            new = by_identity(container)
            step = "use a container that goes by identity" if new else "use id(variable) as the key"
            fix = Fix(replace(container, new)) if new else None
            yield Finding(container, f"{CAUSE}; {step}", fix)
    yield from searched(module) if era_of(module.tree).is_tf1 else ()


def containers_of_variables(module: Module) -> Iterator[ast.AST]:
    for made in module.nodes(ast.DictComp):
        yield from [made] * is_variable(made.key)
    for literal in module.nodes(ast.Dict):
        yield from [literal] * any(key is not None and is_variable(key) for key in literal.keys)
    for members in module.nodes(ast.SetComp):
        yield from [members] * is_variable(members.elt)
    for name in (*module.reads("set"), *module.reads("dict")):
        match call_of(name) if not definitions(name) else None:
            case ast.Call(args=[ast.Call(ast.Name("zip"), [keys, _])]) as call if name.id == "dict":
                yield from [call] * holds_variables(Value(keys))
            case ast.Call(args=[keys]) as call if name.id == "set":
                yield from [call] * holds_variables(Value(keys))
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
        if isinstance(node, ast.Dict | ast.DictComp | ast.SetComp)
        or (isinstance(node, ast.Call) and last_name(node.func) in names)
    ]


def by_identity(container: ast.AST) -> Code | None:
    match container:
        case ast.DictComp(key, value, loops):
            pairs = code("({key}, {value})", key=key, value=value)
            return code("$support.VariableDict({pairs} {loops})", pairs=pairs, loops=spelt(loops))
        case ast.SetComp(member, loops):
            return code("$support.VariableSet({member} {loops})", member=member, loops=spelt(loops))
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
                if all(is_list(found) for found in infer(items)):
                    fix = Fix(replace(items, code("$support.VariableSet({items})", items=items)))
                    cause = "`in` now compares the values of variables"
                    yield Finding(test, f"{cause}; look for the variable itself", fix, silent=True)


def is_list(value: Value) -> bool:
    return isinstance(value.node, ast.List | ast.ListComp | ast.BinOp) or names_variables(value)


def is_variable(value: Value | ast.AST) -> bool:
    node = value.node if isinstance(value, Value) else value
    if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript | Each):
        return False
    return is_weight(value) or infer(value).must(is_made_variable)


def is_made_variable(found: Value) -> bool:
    if isinstance(found.node, Each):
        return any(map(names_variables, search(found.at(found.node.value), parts)))
    call = as_call(found)
    return call is not None and call.calls(*MAKERS)


def holds_variables(items: Value) -> bool:
    return any(map(names_variables, search(items, parts))) or is_variable(items.each())


def names_variables(found: Value) -> bool:
    is_plain = isinstance(found.node, ast.Attribute) and found.node.attr == "trainable_variables"
    return is_plain or is_weight_list(found)


def parts(items: Value) -> list[Value]:
    match items.node:
        case ast.BinOp(left, ast.Add(), right):
            return [items.at(left), items.at(right)]
        case ast.Subscript(whole, ast.Slice()):
            return [items.at(whole)]
    return []
