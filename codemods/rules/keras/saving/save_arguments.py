"""The calls that save and load take other arguments, and in another order.

The third argument of `save` was `include_optimizer` and is now `zipped`. The second of
`load_weights` was `by_name` and is now `skip_mismatch`. Both are passed by keyword now. Keras 3
also refuses `save_traces`, and `by_name=False` for its own formats, which are dropped.
`load_weights` returns nothing, so `.expect_partial()` and the like go.
"""

import ast
from collections.abc import Iterator

from codemods.domain.keras.formats import misreading, refusal
from codemods.domain.keras.saving import HDF5, SAVES, Access, Role, accesses_in
from codemods.edits import delete, drop_argument, name_argument, replace
from codemods.infer.constants import constant
from codemods.infer.uses import final_uses
from codemods.project.era import era_of
from codemods.project.project import Module
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, parent

rule = Rule("save-arguments", __doc__)

STATUS_METHODS = (
    *("expect_partial", "assert_consumed"),
    *("assert_existing_objects_matched", "assert_nontrivial_match"),
)


@rule.on_module
def files(module: Module) -> Iterator[Finding]:
    for access in accesses_in(module, *SAVES, Role.LOADS_WEIGHTS):
        if not access.takes_any_name and not access.is_callback:
            yield from saving(access) if access.writes else loading(access)
        if not access.writes:
            yield from status_checks(access.call.node)


def saving(writer: Access) -> Iterator[Finding]:
    yield from shifted(writer, "include_optimizer", "save_format", "signatures", "options")
    lost = ["save_traces", "save_format"] if writer.role is Role.SAVES_WEIGHTS else ["save_traces"]
    for argument in filter(None, map(writer.call.argument, lost)):
        if argument.keyword and not refusal(writer):
            message = f"{argument.keyword} is refused today, as the name tells the format; drop it"
            yield Finding(argument, message, Fix(drop_argument(argument)))


def loading(reader: Access) -> Iterator[Finding]:
    if era_of(reader.call.node).before("2.11"):
        yield from shifted(reader, "by_name", "skip_mismatch", "options")
    by_name = reader.call.argument("by_name")
    names = [name.text for name in reader.names if not name.is_open]
    is_other_layout = any(n.endswith(".weights.h5") or not n.endswith(HDF5) for n in names)
    if by_name and is_other_layout and not misreading(reader):
        cause = "by_name is refused for all but the old HDF5 layout"
        if constant(by_name) is False and by_name.keyword:
            yield Finding(by_name, f"{cause}; drop it", Fix(drop_argument(by_name)))
        elif by_name.keyword:
            yield Finding(
                by_name, f"{cause}; save the whole model to a .h5 file and load from that"
            )


def shifted(access: Access, *names: str) -> Iterator[Finding]:
    moved = [(name, access.call.argument(name)) for name in names]
    positional = [(name, a) for name, a in moved if a and a.keyword is None]
    if positional and era_of(access.call.node).is_legacy:
        (name, first), edits = positional[0], [name_argument(a, n) for n, a in positional]
        message = f"this place no longer holds {name}; pass it by keyword"
        yield Finding(first, message, Fix(*edits), silent=True)


def status_checks(load: ast.Call) -> Iterator[Finding]:
    for status in final_uses(load):
        member = parent(status)
        check = (
            call_of(member) if getattr(member, "attr", "") in STATUS_METHODS and member else None
        )
        if check is None:
            continue
        statement, fix = parent(check), None
        if status is load:
            fix = Fix(replace(check, load))
        elif isinstance(statement, ast.Expr):
            fix = Fix(delete(statement))
        yield Finding(check, "load_weights returns nothing today; drop this call", fix)
