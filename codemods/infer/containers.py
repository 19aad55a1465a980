"""What a list, tuple, set, dict or record holds, after everything that may have changed it."""

import ast
from collections.abc import Iterable
from functools import reduce
from typing import cast

from codemods.infer.callees import functions, is_partial
from codemods.infer.callers import MAX_CALLERS, Callers, all_callers
from codemods.infer.changes import changes_to
from codemods.infer.entries import (
    Contents,
    Entry,
    chained,
    either,
    extended,
    merged,
    shuffled,
    varies_in_loop,
    without,
)
from codemods.infer.keys import ANY, Key, key_of, keys_of
from codemods.infer.models.python import DISPLAYS, result_of
from codemods.infer.records import record_fields
from codemods.infer.solver import bounded, infer
from codemods.infer.values import Frame, Reason, Unknown, Value, signature_of
from codemods.project.names import qualified
from codemods.syntax.assignments import assigned
from codemods.syntax.implied import Copy, Each, Without
from codemods.syntax.reaching import definitions
from codemods.syntax.tree import enclosing, function_of, is_implied, last_name, parent, walk

MAX_CALLEES = 6
KINDS: dict[type, type] = {
    ast.List: list,
    ast.ListComp: list,
    ast.Tuple: tuple,
    ast.Set: set,
    ast.SetComp: set,
    ast.Dict: dict,
    ast.DictComp: dict,
    ast.GeneratorExp: Iterable,
}


def contents(origin: Value) -> Contents | None:
    """None where the origin is not known to be a container."""
    node = origin.node
    if origin.reason or not isinstance(node, HOLDERS):
        return None
    if type(node) is ast.Call and qualified(node.func) and result_of(origin) is None:
        return None
    start = Value(node, origin.frame)
    given_up: Contents | None = UNFINISHED
    return bounded((contents, start), _changed, start, given_up)


def container_kind(origin: Value) -> type | None:
    """The `kind` of its contents, which for most takes no look at what is held."""
    node = origin.node
    if isinstance(origin, Unknown):
        return None
    shown = result_of(origin) if type(node) is ast.Call else node
    if type(shown) in KINDS:
        return KINDS[type(shown)]
    held = contents(origin)
    return held.kind if held else None


HOLDERS = (*KINDS, ast.Call, ast.BinOp, ast.Subscript, ast.arg)
UNFINISHED = Contents(Iterable, is_exact=False, gap=Reason.BUDGET)


def _changed(origin: Value) -> Contents | None:
    held = made(origin)
    if held is None or is_implied(origin.node) or held.kind in (tuple, Iterable):
        return held
    return with_changes(held, origin)


def with_changes(held: Contents, origin: Value) -> Contents:
    """Changes count wherever they are made, be it before or after the place that asks."""
    changes = changes_to(origin.node)
    # What is appended lies behind the first items only while nothing moves those.
    for node in sorted(changes.added, key=lambda node: isinstance(node, ast.Set | Without)):
        if isinstance(node, Without):
            held = reduce(without, keys_of(origin.at(node.value)), held)
        elif added := made(origin.at(node)):
            held = extended(held, added)
    return held._replace(gap=held.gap or changes.gap)


def made(origin: Value) -> Contents | None:
    """What a container holds when it is made."""
    match node := origin.node:
        case ast.List(items) | ast.Tuple(items):
            return sequence(origin, items, KINDS[type(node)])
        case ast.Set(items):
            return shuffled(sequence(origin, items, set))
        case ast.Dict(keys, values):
            pairs = zip(keys, map(origin.at, values), strict=True)
            return merged(_pair(origin.at(k), v) if k else _as_mapping(v) for k, v in pairs)
        case ast.DictComp(key, value):
            found = _pair(origin.at(key), origin.at(value))
            return found._replace(sure=frozenset(), is_exact=False)
        case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
            return Contents(KINDS[type(node)], (Entry(ANY, origin.at(item)),), is_exact=False)
        case ast.BinOp():
            return _combined(origin, node)
        case ast.Subscript(whole, ast.Slice() as bounds) if held := held_by(origin.at(whole)):
            return _sliced(held, origin, bounds)
        case ast.Call():
            return _returned(origin)
        case ast.arg() if origin.frame and origin.frame.calls:
            return _surplus(node, origin.frame)
    return None


def held_by(value: Value) -> Contents | None:
    """What an expression holds, if it may be a container at all."""
    kind = next(filter(None, map(container_kind, infer(value))), None)
    if kind is None:
        return None
    return _as_mapping(value) if kind is dict else _as_sequence(value)._replace(kind=kind)


def sequence(place: Value, items: Iterable[ast.expr], kind: type = tuple) -> Contents:
    """The items of a display or the positional arguments of a call, with `*` unpacked."""
    parts = (
        _as_sequence(place.at(item.value))
        if isinstance(item, ast.Starred)
        else _one(place.at(item))
        for item in items
    )
    return chained(parts, kind)


def _one(item: Value) -> Contents:
    return Contents(tuple, (Entry(0, item),), frozenset([0]))


def _as_sequence(iterable: Value) -> Contents:
    def items(origin: Value) -> Contents:
        held = contents(origin)
        if held is None or held.kind is dict:
            return Contents(tuple, (Entry(ANY, origin.each()),), is_exact=False)
        numbered = tuple(entry for entry in held.entries if not isinstance(entry.key, str))
        return held._replace(
            entries=numbered, sure=frozenset(k for k in held.sure if type(k) is int)
        )

    return either([items(origin) for origin in infer(iterable)])


def _as_mapping(mapping: Value) -> Contents:
    """The entries that `dict(mapping)` gets."""

    def entries(origin: Value) -> Contents:
        match origin.node:
            case ast.Call(ast.Attribute(original, "items"), []) if contents(origin):
                return _as_mapping(origin.at(original))
            case ast.Call(func, [keys, values]) if last_name(func) == "zip":
                return _zipped(origin.at(keys), origin.at(values))
            case ast.Attribute(owner, "__dict__") if record := contents(infer(origin.at(owner))[0]):
                named = tuple(entry for entry in record.entries if isinstance(entry.key, str))
                looked_up = (Entry(e.key, origin.item(e.key)) for e in named)
                return Contents(
                    dict, (*looked_up, Entry(ANY, origin, is_merged=True)), is_exact=False
                )
        held = contents(origin)
        if held is None:
            return Contents(dict, (Entry(ANY, origin, is_merged=True),), is_exact=False)
        if held.kind is dict:
            return held
        pairs = merged(_pair(pair.item(0), pair.item(1)) for pair in held.iterated)
        return (
            pairs
            if held.length is not None
            else pairs._replace(sure=frozenset(), is_exact=False, gap=held.gap)
        )

    unfinished = Contents(dict, is_exact=False, gap=Reason.BUDGET)
    key = _as_mapping, mapping
    return bounded(key, lambda whole: either([*map(entries, infer(whole))]), mapping, unfinished)


def _zipped(keys: Value, values: Value) -> Contents:
    counts = _as_sequence(keys).length, _as_sequence(values).length
    if counts[0] is None:
        return Contents(dict, (Entry(ANY, values.each(), keys.each()),), is_exact=False)
    return merged(
        _pair(keys.item(i), values.item(i)) for i in range(min(filter(None, counts), default=0))
    )


def _pair(key: Value, value: Value) -> Contents:
    if copied := _copied_in_a_loop(key, value):
        whole = _as_mapping(copied)
        return (
            without(whole, ANY)
            if _is_conditional(key.node)
            else whole._replace(sure=frozenset(), is_exact=False)
        )
    if calls := _callers_that_give(key):
        if len(calls.frames) > MAX_CALLERS:
            return Contents(dict, is_exact=False, gap=Reason.BUDGET)
        pairs = [_pair(Value(key.node, f), Value(value.node, f)) for f in calls.frames]
        return either(pairs)._replace(sure=frozenset(), is_exact=False, gap=calls.gap)
    keys = keys_of(key)
    # After `for k in names: if "rate" in k: d[k] = 0.0`, no one key is seen to hold that.
    is_for_some = keys == [ANY] and varies_in_loop(key) and _is_conditional(key.node)
    if is_for_some or (len(keys) > 1 and _is_picked_from_pair(key, value)):
        value = Unknown(value.item(ANY), Reason.UNMODELLED)
    entries = tuple(Entry(known, value, key) for known in keys)
    is_one = len(entries) == 1 and entries[0].key is not ANY
    return Contents(dict, entries, frozenset([entries[0].key] if is_one else []), is_one)


def _is_picked_from_pair(key: Value, value: Value) -> bool:
    """After `for k, v in pairs: d[k] = v[:9]`, no one key holds a part of every value."""
    is_selection = isinstance(value.node, ast.Subscript | ast.ListComp)
    if not isinstance(key.node, ast.Name) or not is_selection:
        return False
    pairs = {pair for b in definitions(key.node) if isinstance(pair := parent(b), ast.Tuple)}
    reads = (n for n in walk(value.node, ast.Name) if n.id != key.node.id and not is_implied(n))
    return any(parent(binding) in pairs for read in reads for binding in definitions(read))


def _callers_that_give(key: Value) -> Callers | None:
    """In `def put(key, value): options[key] = value`, each call pairs the two anew."""
    bindings = definitions(key.node) if isinstance(key.node, ast.Name) else []
    function = (
        function_of(key.node) if len(bindings) == 1 and type(bindings[0]) is ast.arg else None
    )
    if (
        function is None
        or (key.frame and key.frame.calls)
        or function_of(bindings[0]) is not function
    ):
        return None
    found = all_callers(function)
    return found if found.frames else None


def _copied_in_a_loop(key: Value, value: Value) -> Value | None:
    """The `pairs` of `for key, value in pairs`, or the `mapping` of `key, mapping[key]`."""
    if not isinstance(key.node, ast.Name):
        return None
    key_from, value_from = (_unpacked_from(part) for part in (key, value))
    match key_from.node, value_from.node:
        case (ast.Subscript(Each() as pair, ast.Constant(0)), ast.Subscript(same, ast.Constant(1))):
            return key_from.at(pair.value) if pair is same else None
    match key.node, value.node:
        case (ast.Name() as name, ast.Subscript(mapping, ast.Name() as index)):
            is_same = name.id == index.id and definitions(name) == definitions(index)
            return value.at(mapping) if is_same else None
    return None


def _is_conditional(key: ast.AST) -> bool:
    match enclosing(key, ast.DictComp, ast.If, ast.For):
        case ast.DictComp(generators=loops):
            return any(loop.ifs for loop in loops)
        case ast.For() as loop:
            return bool(walk(loop, ast.Continue))
    return True


def _unpacked_from(value: Value) -> Value:
    bindings = definitions(value.node) if isinstance(value.node, ast.Name) else []
    given = assigned(bindings[0]) if len(bindings) == 1 else None
    return value.at(given) if given else value


def _combined(origin: Value, node: ast.BinOp) -> Contents | None:
    if not isinstance(node.op, ast.Add | ast.Mult | ast.BitOr):
        return None
    sides = [origin.at(node.left), origin.at(node.right)]
    shown = (
        found
        for side in sides
        for found in infer(side)
        if type(found.node) is not ast.BinOp or found.node is side.node
    )
    for first in shown:
        if (kind := container_kind(first)) and kind is not Iterable:
            break
    else:
        return None
    if isinstance(node.op, ast.BitOr):
        return merged(map(_as_mapping, sides)) if kind is dict else None
    if isinstance(node.op, ast.Mult):
        return shuffled(contents(first) or UNFINISHED)
    return chained(map(_as_sequence, sides), kind)


def _sliced(held: Contents, place: Value, bounds: ast.Slice) -> Contents:
    written = bounds.lower, bounds.upper, bounds.step
    ends = [key_of(place.at(end)) if end else None for end in written]
    is_known = all(isinstance(key, int) for end, key in zip(written, ends, strict=True) if end)
    if held.length is None or is_implied(bounds) or not is_known or ends[2] == 0:
        return shuffled(held)
    kept = range(held.length)[slice(*cast(list[int], ends))]
    entries = (Entry(new, value) for new, old in enumerate(kept) for value in held.at(old))
    return Contents(held.kind, tuple(entries), frozenset(range(len(kept))))


def _returned(call: Value) -> Contents | None:
    assert isinstance(call.node, ast.Call)
    held = result_of(call)
    if isinstance(held, DISPLAYS):
        return made(call.at(held))
    if isinstance(held, Copy):
        return held_by(call.at(held.value))
    record = record_fields(call)
    if record is None:
        return None
    positional, named = sequence(call, call.node.args), _keywords(call)
    entries, sure = [], set[Key]()
    for place, (name, default) in enumerate(record.fields.items()):
        is_given = place in positional.sure or name in named.sure
        given = (
            positional.at(place) + named.at(name) + ([] if is_given or not default else [default])
        )
        entries += [Entry(key, value) for value in given for key in (name, place)]
        sure |= {name, place}
    return Contents(
        record.kind, tuple(entries), frozenset(sure), False, positional.gap or named.gap
    )


def _keywords(call: Value, unpacked: Contents | None = None) -> Contents:
    assert isinstance(call.node, ast.Call)
    return merged(
        Contents(dict, (Entry(k.arg, call.at(k.value)),), frozenset([k.arg]))
        if k.arg
        else unpacked or _as_mapping(call.at(k.value))
        for k in call.node.keywords
    )


def arguments(frame: Frame) -> tuple[Contents, Contents]:
    """The positional and keyword arguments that a function gets, `self` and presets included."""
    return bounded((arguments, frame), _arguments, frame, (UNFINISHED, UNFINISHED))


def _arguments(frame: Frame) -> tuple[Contents, Contents]:
    positional = [_one(frame.receiver)] if frame.receiver else []
    for call in frame.calls:
        assert isinstance(call.node, ast.Call)
        positional.append(sequence(call, call.node.args[is_partial(call.node) :]))
    if _is_dispatched(frame.calls[-1]):
        named = (
            _keywords(call, Contents(dict, is_exact=False, gap=Reason.BUDGET))
            for call in frame.calls
        )
        return chained(positional, tuple), merged(named)
    return chained(positional, tuple), merged(map(_keywords, frame.calls))


def _is_dispatched(call: Value) -> bool:
    """Where a registry pairs many functions with their options, any options may go to any."""
    assert isinstance(call.node, ast.Call)
    unpacks = call.frame is None and any(keyword.arg is None for keyword in call.node.keywords)
    return unpacks and len(functions(call.at(call.node.func))) > MAX_CALLEES


def _surplus(parameter: ast.arg, frame: Frame) -> Contents | None:
    """What is left over for `*args` or `**kwargs`."""
    function = function_of(parameter)
    if function is not frame.function or parameter not in (
        function.args.vararg,
        function.args.kwarg,
    ):
        return None
    signature, (positional, named) = signature_of(function), arguments(frame)
    if parameter is function.args.kwarg:
        taken = frozenset[Key](signature.positional + signature.keyword_only)
        rest = (
            e._replace(hidden_by=e.hidden_by | taken) for e in named.entries if e.key not in taken
        )
        return named._replace(entries=tuple(rest), sure=named.sure - taken)
    start = len(signature.positional)
    later = (e for e in positional.entries if not isinstance(e.key, int) or e.key >= start)
    entries = tuple(Entry(e.key - start if isinstance(e.key, int) else ANY, e.value) for e in later)
    return positional._replace(entries=entries, sure=frozenset(range(len(positional.sure) - start)))
