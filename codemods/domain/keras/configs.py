"""The dicts that `get_config` gives."""

import ast
from collections.abc import Iterator

from codemods.infer.calls import Call
from codemods.infer.uses import uses
from codemods.project.era import era_of
from codemods.syntax.tree import call_of, parent


def entries_read(config: Call) -> Iterator[tuple[ast.expr, str]]:
    """Each `config["key"]` and `config.get("key")` in legacy code, with its key."""
    if not era_of(config.node).is_legacy:
        return
    for above in map(parent, dict.fromkeys([config.node, *uses(config.node)])):
        match above:
            case ast.Subscript(_, ast.Constant(str(key)), ast.Load()):
                yield above, key
            case ast.Attribute(attr="get") if (call := call_of(above)) and call.args:
                if isinstance(name := getattr(call.args[0], "value", None), str):
                    yield call, name
