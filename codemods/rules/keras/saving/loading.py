"""The `custom_objects` of a call to `load_model`."""

import ast

from codemods.edits import Edit, Quoted, Text, add_argument, code, insert_item, replace
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.syntax.tree import walk


def given_objects(call: Call) -> list[object] | None:
    """The keys of `custom_objects`. None where they cannot be told."""
    given = call.argument("custom_objects", position=1)
    if given is None or constant(given) is None:
        return None if call.unpacks else []
    found = [value.node for value in infer(given)]
    if not all(isinstance(node, ast.Dict) for node in found):
        return None
    return [constant(key) for node in walk(found, ast.Dict) for key in node.keys]


def with_objects(call: Call, objects: dict[str, Text]) -> Edit | None:
    pairs = [code("{key}: {value}", key=Quoted(key), value=new) for key, new in objects.items()]
    given = call.argument("custom_objects", position=1)
    if given is None:
        return (
            None
            if call.unpacks
            else add_argument(call, "custom_objects", code("{{{pairs}}}", pairs=pairs))
        )
    if constant(given) is None:
        return replace(given, code("{{{pairs}}}", pairs=pairs))
    if isinstance(given.node, ast.Dict) and given.node.keys and (first := given.node.keys[0]):
        return insert_item(first, code("{pairs}", pairs=pairs))
    return replace(given, code("{{{pairs}, **{given}}}", pairs=pairs, given=given))
