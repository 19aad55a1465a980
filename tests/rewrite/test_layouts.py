"""Edits to lists, however these are laid out: the tree is the one meant, and nothing else moves."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from snippets import call_to, module_from

from codemods import edits
from codemods.edits import code
from codemods.infer.calls import Call
from codemods.rewrite.batch import Batch
from codemods.rewrite.render import FileChange, render
from codemods.rewrite.spelling import Import

seeded = settings(
    derandomize=True, deadline=None, max_examples=120, database=None, phases=["generate"]
)
SPACES = ["", " ", "\t", " \f", "\n", "\n\t", "\n\n    ", " \\\n  ", "  # @, (\n  ", "\n # @ é\n "]
OPERANDS = ["@", "(@)", "( # @\n@ )", "g(@,\n  1)", "'@, #'", "'''@\n)'''", "[@ for _ in é]"]
FRAMES = ["{}", "{}\n", "if c:\n\t{}\n", "é = 1; {}  # end\n", "if c: {}\n\f\nz = 1\n"]
COMMENT = re.compile(r"# n\d+")


@st.composite
def lists(draw, forms, spaces=SPACES, trailing=True):
    """The text between two brackets. Each `@` of a form or a space becomes a name of its own."""
    space = st.sampled_from(spaces)
    items = [draw(space) + draw(form) + draw(space) for form in forms]
    end = "," + draw(space) if trailing and items and draw(st.booleans()) else ""
    numbers = iter(range(999))
    return re.sub("@", lambda _: f"n{next(numbers)}", ",".join(items) + end)


def operands(prefix=""):
    return st.sampled_from(OPERANDS).map(lambda operand: prefix + operand)


def some(data, items):
    return [item for item in items if data.draw(st.booleans())]


def program(data, statement):
    line_end = data.draw(st.sampled_from(["\n", "\r\n", "\r"]))
    return data.draw(st.sampled_from(FRAMES)).format(statement).replace("\n", line_end)


def applied(module, *fixes):
    batch = Batch(module.project)
    assert all(batch.add(render(fix)) for fix in fixes)
    return batch.sources()[0].data.decode() if batch.files else module.source.data.decode()


def assert_is(module, after):
    """The text has the module's tree, which the test has edited, its comments and its line ends."""
    before = module.source.data.decode()
    assert ast.dump(ast.parse(after)) == ast.dump(module.tree)
    assert sorted(COMMENT.findall(after)) == sorted(COMMENT.findall(before))
    assert len(set(re.findall("\r\n|\r|\n", before + " " + after))) <= 1


def expression(text):
    return ast.parse(text, mode="eval").body


@seeded
@given(st.data(), st.integers(0, 3), st.integers(0, 3), st.integers(0, 2))
def test_arguments_are_dropped_named_and_added(data, positional, named, added):
    forms = [operands()] * positional + [operands("@=")] * named
    module = module_from(program(data, f"f({data.draw(lists(forms))})"))
    call = Call(call_to("f", module))
    dropped, new = some(data, call.written), [f"new{i}" for i in range(added)]
    kept = [argument for argument in call.written if argument not in dropped]
    renamed = some(data, [argument for argument in kept if not argument.keyword][-1:])
    fix = [*map(edits.drop_argument, dropped), *(edits.add_argument(call, n, "1") for n in new)]
    after = applied(module, fix + [edits.name_argument(a, "named") for a in renamed])
    call.node.args = [a.node for a in kept if not a.keyword and a not in renamed]
    call.node.keywords = [
        *(ast.keyword("named", argument.node) for argument in renamed),
        *(argument.written for argument in kept if argument.keyword),
        *(ast.keyword(name, expression("1")) for name in new),
    ]
    assert_is(module, after)


@seeded
@given(st.data(), st.integers(1, 4), st.booleans())
def test_an_item_is_inserted(data, length, is_dict):
    form = st.tuples(operands(), operands(": ")).map("".join) if is_dict else operands()
    inside = data.draw(lists([form] * length))
    module = module_from(program(data, f"f({{{inside}}})" if is_dict else f"f([{inside}])"))
    display, index = call_to("f", module).args[0], data.draw(st.integers(0, length - 1))
    items = display.keys if is_dict else display.elts
    after = applied(module, [edits.insert_item(items[index], "new: new" if is_dict else "new")])
    for field in [display.keys, display.values] if is_dict else [items]:
        field.insert(index, expression("new"))
    assert_is(module, after)


@seeded
@given(st.data(), st.integers(0, 2), st.integers(0, 2), st.integers(0, 2), st.booleans())
def test_parameters_are_dropped_and_added(data, first, plain, last, has_rest):
    name = st.sampled_from(["@", "@: (int)"])
    forms = [name] * first + [st.just("/")] * bool(first) + [name] * plain
    forms += [st.just("*")] * bool(last) + [operands("@=")] * last + [st.just("**@")] * has_rest
    module = module_from(f"@d(1)\ndef f({data.draw(lists(forms))}) -> (int):  # (a):\n\tpass\n")
    function = module.tree.body[0]
    listed = function.args
    gone = some(data, [*listed.posonlyargs, *listed.args, *listed.kwonlyargs])
    added = some(data, ["new=1"])
    fix = [*map(edits.drop_parameter, gone), *(edits.add_parameter(function, p) for p in added)]
    after = applied(module, fix)
    names = [p.arg for p in ast.walk(listed) if isinstance(p, ast.arg) and p not in gone]
    found = ast.parse(after).body[0].args
    assert {p.arg for p in ast.walk(found) if isinstance(p, ast.arg)} == {
        *names,
        *["new"] * len(added),
    }
    assert len(found.posonlyargs) == len(set(listed.posonlyargs).difference(gone))
    assert sorted(COMMENT.findall(after)) == sorted(COMMENT.findall(module.source.text))


@seeded
@given(
    st.data(),
    st.integers(1, 4),
    st.sampled_from(["import {}", "from m import {}", "from m import({})"]),
)
def test_imported_names_are_removed_and_moved(data, length, form):
    forms = [st.sampled_from(["@", "@ as @"])] * length
    bare = lists(forms, ["", " ", "\t", " \\\n  "], trailing=False).map(lambda s: s.rstrip("\\\n "))
    module = module_from(
        program(data, form.format(data.draw(lists(forms) if "(" in form else bare)))
    )
    aliases = list(module.nodes(ast.alias))
    fates = {alias: data.draw(st.sampled_from(["stays", "goes", "moves"])) for alias in aliases}
    fixes = [[edits.delete(alias)] for alias in aliases if fates[alias] == "goes"]
    fixes += [[edits.retarget_import(a, f"new.{a.name}")] for a in aliases if fates[a] == "moves"]
    after = applied(module, *fixes)
    statements = [
        n for n in ast.walk(ast.parse(after)) if isinstance(n, ast.Import | ast.ImportFrom)
    ]
    found = {
        (a.name, a.asname): getattr(s, "module", "") == "new" for s in statements for a in s.names
    }
    assert found == {(a.name, a.asname): fates[a] == "moves" for a in aliases if fates[a] != "goes"}
    assert sorted(COMMENT.findall(after)) == sorted(COMMENT.findall(module.source.text))


@seeded
@given(st.data(), st.integers(2, 4))
def test_a_manager_is_dropped(data, length):
    forms = [st.sampled_from(["@()", "(@)", "@()as @", "(@) as (@)"])] * length
    module = module_from(f"with ({data.draw(lists(forms))}):\n  pass\n")
    managers = module.tree.body[0].items
    manager = data.draw(st.sampled_from(managers))
    after = applied(module, [edits.drop_manager(manager.context_expr)])
    managers.remove(manager)
    assert_is(module, after)


@seeded
@given(
    st.data(), st.lists(st.sampled_from([";", " ; ", "; \\\n   ", "\n  ", ";\n\n  "]), max_size=4)
)
def test_statements_are_deleted(data, separators):
    body = "".join(f"{separator}f( # n{i}\n)" for i, separator in enumerate(["", *separators]))
    module = module_from(f"if c:\n  {body}\nz = 1\n")
    block = module.tree.body[0]
    gone = some(data, block.body)
    after = applied(module, *([edits.delete(statement)] for statement in gone))
    block.body = [statement for statement in block.body if statement not in gone] or [ast.Pass()]
    assert_is(module, after)


def test_a_call_and_the_calls_in_its_arguments_change_in_one_round():
    module = module_from("f(" * 150 + "a" + ", x=1)" * 150)
    fixes = ([edits.drop_argument(Call(call).argument("x"))] for call in module.nodes(ast.Call))
    assert applied(module, *fixes) == "f(" * 150 + "a" + ")" * 150


@pytest.mark.parametrize(
    "operand",
    ["+".join("a" * 900), "a" + ".b()" * 400, "'a' " * 9000 + "'a'"],
    ids=["sum", "chain", "strings"],
)
def test_an_operand_that_is_too_deep_for_libcst_is_kept(operand):
    module = module_from(f"f({operand}, x=1)")
    call = Call(module.tree.body[0].value)
    wrapped = edits.replace(call.written[0], code("({a}) * 2", a=call.written[0]))
    after = applied(module, [edits.drop_argument(call.written[1])], [wrapped])
    assert after == f"f(({operand}) * 2)"


def test_a_stray_byte_in_a_comment_stays(workspace):
    head = b"import keras\nkeras.optimizers.SGD(\n    0.1,  # caf\xe9\n"
    workspace.write(head + b"    decay=0\n)\n").fix("--from", "2.4")
    assert b"0.1  # caf\xe9\n)" in (workspace.folder / "main.py").read_bytes()


@pytest.mark.parametrize(
    ("frame", "expected"),
    [("[{}f(é)]", "1 - é"), ("g({}f(é))", "1 - é"), ("[{}0] * f(é)", "(1 - é)")],
)
def test_parentheses_are_right_in_a_statement_too_long_to_parse_for_each_fix(frame, expected):
    before = frame.format("'é', " * 1000)
    module = module_from(before)
    call = Call(call_to("f", module))
    after = applied(module, [edits.replace(call, code("1 - {x}", x=call.written[0]))])
    assert after == before.replace("f(é)", expected)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from math import (\n    pi,  # why\n)\n",
            "from math import (\n    pi,  # why\n    e,\n)\n",
        ),
        ("from math import pi  # why\n", "from math import pi, e  # why\n"),
    ],
)
def test_an_added_import_follows_the_layout_of_its_statement(before, after):
    module = module_from(before)
    batch = Batch(module.project)
    batch.add({module.path: FileChange(imports={Import("math", "e", "e")})})
    assert batch.sources()[0].text == after
