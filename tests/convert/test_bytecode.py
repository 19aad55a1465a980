"""A lambda that an old Python marshalled gives here what it gave there."""

import json
import math
import subprocess

import pytest

from codemods.convert.inside.old.bytecode import marshalled, unmarshalled
from codemods.convert.inside.old.interpreter import function_of

PROGRAM = """
import base64, json, marshal, math
def looping(x):
    total = 0
    for a, b in zip(x, x[1:]):
        if a < b and b not in (2, 9):
            total += a * b
    return total
functions = [
    looping,
    lambda x: x[0] / 127.5 - 1,
    lambda x: x[::-1][1:3],
    lambda x: [math.floor(v / 2) for v in x if v > x[0]],
    lambda x: sorted(x, key=lambda v: -v, reverse=x[0] is None),
    lambda x: x[1] if x[0] > 5 else [1, 2, 3] + [x[2] ** 2 % 7],
]
stored = [base64.b64encode(marshal.dumps(f.__code__)).decode() for f in functions]
print(json.dumps([[code, f([1, 5, 3, 8])] for code, f in zip(stored, functions)]))
"""


@pytest.mark.legacy
@pytest.mark.parametrize("era", ["1.15", "2.4"])
def test_the_bytecode_of_an_old_runtime_runs(era, tensorflow):
    python = tensorflow(era).python
    for stored, expected in json.loads(subprocess.check_output([python, "-c", PROGRAM])):
        code = unmarshalled(marshalled(stored))
        assert function_of(code, {"math": math}, (), ())([1, 5, 3, 8]) == expected
