"""Adds to the `custom_objects` of a call to `load_model`."""

import ast

from codemods.edits import Edit, Quoted, Text, add_argument, code, insert_item, replace
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.kinds import Kind, must_be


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
    rest = given if must_be(given, Kind.DICT) else code("{given} or {{}}", given=given)
    return replace(given, code("{{{pairs}, **{rest}}}", pairs=pairs, rest=rest))
