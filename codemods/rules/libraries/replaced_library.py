"""A part of Addons, Hub or another library round TensorFlow no longer works, and has a replacement.

That is Keras's own where it computes the same, and otherwise support code: the namesakes in Keras 3
often have other defaults or units. See `docs/libraries.md`.
"""

import ast
from collections.abc import Iterator

from codemods.api.libraries import replacement, row_for
from codemods.api.moves import rows
from codemods.domain.graphs.relocation import mentions_of
from codemods.domain.libraries import new_import_for, replacement_for
from codemods.edits import Edit, add_argument, code, replace, retarget_import
from codemods.infer.calls import Call
from codemods.project.references import Reference
from codemods.rule import Finding, Fix, Note, Rule
from codemods.syntax.tree import call_of, parent

rule = Rule("replaced-library", __doc__)


@rule.on_reference(when=replacement)
def replaced(reference: Reference) -> Iterator[Finding]:
    node, new = reference.node, replacement_for(reference)
    if new is None:
        return
    if isinstance(node, ast.alias):
        if new_import_for(node):
            yield finding(reference, new, retarget_import(node, new))
    elif not new_import_for(reference.via) or is_spelt_out(reference.via):
        yield native_call(reference) or finding(reference, new, replace(node, code(f"${new}")))


def is_spelt_out(alias: ast.alias) -> bool:
    return isinstance(parent(alias), ast.Import) and not alias.asname


def native_call(reference: Reference) -> Finding | None:
    row, node = rows("native_calls").get(reference.name), call_of(reference.node)
    if row is None or node is None or (call := Call(node)).unpacks:
        return None
    if any(keyword.arg == row["keyword"] for keyword in node.keywords):
        return None
    if len(node.args) > row["position"]:
        return None
    edits = (
        replace(node.func, code(f"${row['new']}")),
        add_argument(call, row["keyword"], row["value"]),
    )
    return finding(reference, f"{row['new']} with {row['keyword']}={row['value']}", *edits)


def finding(reference: Reference, new: str, *edits: Edit) -> Finding:
    name = reference.name
    if new.startswith("support."):
        new = f"{new.removeprefix('support.')} from tf_legacy.py"
    fix = Fix(*edits, assumes=row_for("assumed", name))
    uses = mentions_of(reference)
    if state := row_for("deprecated", name):
        return Note(reference.node, f"{name} {state}; use {new}", fix)
    return Finding(reference.node, f"{name} no longer works; use {new}", fix, covers=uses)


@rule.on_call("yaml.load", "yaml.load_all")
def yaml_without_loader(call: Call) -> Iterator[Finding]:
    if len(call.written) == 1 and not call.unpacks:
        fix = Fix(add_argument(call, "Loader", code("$yaml.FullLoader")))
        yield Finding(
            call, f"{call.name} now needs a Loader; pass FullLoader, its last default", fix
        )
