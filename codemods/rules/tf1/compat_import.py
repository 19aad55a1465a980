"""Session code needs TensorFlow 1's names, which one import of `tensorflow.compat.v1` brings back.

That also keeps the old meaning of the names that survive, such as `tf.nn.dropout`, `tf.where` and
`tf.Variable`. Eager code and Keras code get the native names instead.
"""

import ast
from collections.abc import Iterator

from codemods.api.aliases import V1
from codemods.api.moves import rejects_keyword, successor
from codemods.api.snapshot import TODAY
from codemods.domain.graphs.compat_v1 import in_v1, is_bare, moves_to_v1
from codemods.domain.graphs.relocation import references_through
from codemods.edits import retarget_import
from codemods.project.references import Reference, references
from codemods.rule import Finding, Fix, Rule
from codemods.syntax.tree import call_of, module_of

rule = Rule("compat-import", __doc__)

SHOWN = 3


@rule.on_reference("tensorflow")
def session_import(reference: Reference) -> Iterator[Finding]:
    alias = reference.node
    if not isinstance(alias, ast.alias) or not moves_to_v1(alias):
        return
    uses = [use for use in references_through(alias) if is_bare(use.name)]
    restored = [use for use in uses if TODAY.missing_part(in_v1(use.name)) is None]
    # What moved elsewhere waits for the new import, so that it is spelt with that.
    waiting = [use for use in uses if use.missing and successor(use.name)]
    nearby = (use for use in references(module_of(alias)) if not isinstance(use.node, ast.alias))
    waiting += [use for use in nearby if use.missing and (successor(use.name) or "").startswith(V1)]
    covers = [node for use in restored + waiting for node in (use.node, *restored_keywords(use))]
    gone = [use.name.removeprefix("tensorflow.") for use in restored if use.missing]
    cause = f"uses {listed(gone)}" if gone else "uses names whose meaning has changed"
    yield Finding(
        alias,
        f"this TensorFlow 1 code {cause}; import {V1} as {alias.asname}",
        Fix(retarget_import(alias, V1)),
        covers=covers,
        silent=not gone,
    )


def restored_keywords(use: Reference) -> list[ast.keyword]:
    call = call_of(use.node)
    keywords = call.keywords if call else []
    return [k for k in keywords if not rejects_keyword(in_v1(use.name), k.arg or "")]


def listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - SHOWN} more" if len(names) > SHOWN else ""
    return f"{', '.join(names[:SHOWN])}{more}, which today only compat.v1 has"
