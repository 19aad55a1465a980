"""A custom learning rate schedule got its step as a float up to Keras 2.10, and now as an integer.

So `tf.math.rsqrt(step)` in the Transformer's warm-up raises. The fix casts the step first.
"""

import ast
from collections.abc import Iterator

from codemods.edits import code, insert_before
from codemods.project.classes import own_method
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.reaching import definitions, reads_of
from codemods.syntax.tree import last_name, parent, walk

rule = Rule("schedule-step", __doc__)

NEED_FLOATS = ("rsqrt", "sqrt", "exp", "log", "cos", "sin", "floor", "ceil")


@rule.on_subclass("keras.optimizers.schedules.LearningRateSchedule")
def integer_step(cls: ast.ClassDef) -> Iterator[Finding]:
    method = own_method(cls, "__call__")
    if method is None or len(method.args.args) != 2:
        return
    step = method.args.args[1]
    uses = [parent(read) for read in reads_of(step) if definitions(read) == [step]]
    is_computed_with = any(isinstance(use, ast.BinOp | ast.Compare | ast.AugAssign) for use in uses)
    if any(map(needs_float, uses)) or (is_computed_with and era_of(cls).before("2.11")):
        cast = code(f"{step.arg} = $tensorflow.cast({step.arg}, $tensorflow.float32)")
        fix = Fix(insert_before(method.body[bool(ast.get_docstring(method))], cast))
        yield Finding(step, "a schedule now gets its step as an integer; cast it to float32", fix)


def needs_float(use: ast.AST | None) -> bool:
    """Whether the use raises for an integer tensor, which shows that the step was a float."""
    match use:
        case ast.Call(func=function):
            return last_name(function) in NEED_FLOATS
        case ast.BinOp(op=ast.Div()):
            return False
        case ast.BinOp():
            return any(type(number.value) is float for number in walk(use, ast.Constant))
    return False
