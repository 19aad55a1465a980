"""`load_img` has lost `grayscale`, which overruled `color_mode`."""

import ast
from collections.abc import Iterator

from codemods.edits import Edit, Quoted, code, drop_argument, name_argument, replace
from codemods.infer.calls import Argument, Call
from codemods.rule import Finding, Fix, Rule

rule = Rule("grayscale-image", __doc__)


@rule.on_call("keras.utils.load_img")
def grayscale(call: Call) -> Iterator[Finding]:
    if flag := next((a for a in call.written if a.keyword == "grayscale"), None):
        fix = None if call.unpacks else Fix(*as_mode(flag, call.argument("color_mode")))
        yield Finding(flag.written, "load_img no longer takes grayscale; pass color_mode", fix)


def as_mode(flag: Argument, mode: Argument | None) -> list[Edit]:
    grey, is_literal = Quoted("grayscale"), isinstance(flag.node, ast.Constant)
    if is_literal and not ast.literal_eval(flag.node):
        return [drop_argument(flag)]
    choice = code(
        "{grey} if {flag} else {other}", grey=grey, flag=flag, other=mode or Quoted("rgb")
    )
    new = replace(mode or flag, grey if is_literal else choice)
    return [new, drop_argument(flag) if mode else name_argument(flag, "color_mode")]
