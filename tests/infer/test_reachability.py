import ast

from hypothesis import given, settings
from hypothesis import strategies as st
from snippets import module_from

from codemods.infer.flows import flows_to
from codemods.infer.models.symbolic import is_source, is_symbolic, tensor_parts
from codemods.infer.solver import search
from codemods.infer.values import Value

NAMES = st.sampled_from("abcde")
VALUES = st.sampled_from(["{} + {}", "-{}", "[{}, {}]", "{}[0]", "1", "1", "keras.Input((2,))"])
LINES = st.lists(st.tuples(NAMES, VALUES, NAMES, NAMES), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(LINES, st.randoms())
def test_what_earlier_searches_settled_changes_no_answer(lines, random):
    body = "".join(f"  {name} = {value.format(*reads)}\n" for name, value, *reads in lines)
    module = module_from(f"import keras\na = b = c = d = e = 0\nwhile more:\n{body}")
    values = [Value(statement.value) for statement in module.nodes(ast.Assign)]
    random.shuffle(values)
    afresh = [any(map(is_source, search(value, tensor_parts))) for value in values]
    assert list(map(is_symbolic, values)) == afresh


def test_positions_in_nested_lists_do_not_multiply():
    levels = "".join(f"x{n + 1} = [{', '.join([f'x{n}'] * 8)}]\n" for n in range(4))
    module = module_from(f"x0 = make()\n{levels}last = x4[7][6][5][4]\n")
    visits = []
    uses = flows_to(module.nodes(ast.Call)[0], visit=lambda *place: visits.append(place) or [])
    assert module.tree.body[-1].value in uses.places
    assert len(visits) < 200
