"""Runs the bytecode of another Python: expressions, branches, loops and comprehensions."""

from __future__ import annotations

import builtins
import inspect
import operator
from typing import Any, Callable, Sequence

from codemods.convert.inside.failures import Cannot
from codemods.convert.inside.old.bytecode import Code


def _classic_division(a: Any, b: Any) -> Any:
    kinds = [str(getattr(getattr(x, "dtype", None), "name", type(x).__name__)) for x in (a, b)]
    return a // b if all("int" in kind for kind in kinds) else a / b


def _is_in(item: Any, holder: Any) -> bool:
    return item in holder


UNARY: dict[int, Any] = {10: operator.pos, 11: operator.neg, 12: operator.not_}
UNARY.update({15: operator.invert, 68: iter, 82: tuple})
BINARY: dict[int, Any] = {
    number: function
    for numbers, function in (
        *(((16, 17), operator.matmul), ((19, 67), operator.pow), ((20, 57), operator.mul)),
        *(((21, 58), _classic_division), ((22, 59), operator.mod), ((23, 55), operator.add)),
        *(((24, 56), operator.sub), ((25,), operator.getitem), ((26, 28), operator.floordiv)),
        *(((27, 29), operator.truediv), ((64, 77), operator.and_), ((66, 79), operator.or_)),
    )
    for number in numbers
}
COMPARISONS: list[Any] = [
    *(operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge),
    *(_is_in, lambda a, b: not _is_in(a, b), operator.is_, operator.is_not),
]
NAMES = {
    1: "pop",
    2: "rotate",
    3: "rotate",
    4: "duplicate",
    9: "nothing",
    60: "store_item",
    30: "slice",
    31: "slice",
    32: "slice",
    33: "slice",
    87: "nothing",
    92: "unpack",
    93: "iterate",
    94: "append",
    100: "constant",
    102: "tuple",
    103: "list",
    106: "attribute",
    107: "compare",
    108: "import",
    109: "import_from",
    110: "skip",
    111: "jump_or_pop",
    112: "jump_or_pop",
    113: "jump",
    114: "jump_if",
    115: "jump_if",
    116: "global",
    117: "is",
    118: "in",
    120: "nothing",
    124: "load",
    125: "store",
    131: "call",
    132: "function",
    133: "make_slice",
    134: "function",
    135: "cell",
    136: "load_cell",
    137: "store_cell",
    141: "call_with_keywords",
    145: "append",
    160: "attribute",
    161: "call",
    162: "extend",
}
"""By opcode. Where versions differ in one, the step itself asks."""
RETURN, FIRST_WITH_ARGUMENT, EXTENDED, HAS_STARS_OR_YIELDS = 83, 90, 144, 0x2C


def function_of(
    code: Code, names: dict[str, Any], defaults: Sequence[Any], closure: Sequence[Any]
) -> Callable[..., Any]:
    if code.python > (3, 10) or code.flags & HAS_STARS_OR_YIELDS:
        raise _beyond(code)
    given = [inspect.Parameter.empty] * (code.argument_count - len(defaults)) + list(defaults)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature(
        [
            inspect.Parameter(name.replace(".", "_"), kind, default=default)
            for name, default in zip(code.variables, given)
        ]
    )

    def function(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        return _Frame(code, names, dict(zip(code.variables, call.args)), closure).run()

    # AutoGraph leaves alone a function that has its mark.
    vars(function).update(__signature__=signature, autograph_info__=None)
    return function


def _beyond(code: Code) -> Cannot:
    python = ".".join(map(str, code.python))
    return Cannot(
        f"a Lambda holds bytecode of Python {python} that this Python cannot run; "
        f"pass --model, or a --legacy-python that is Python {python}"
    )


class _Frame:
    def __init__(
        self, code: Code, names: dict[str, Any], variables: dict[str, Any], closure: Sequence[Any]
    ) -> None:
        self.code, self.names, self.variables = code, names, variables
        self.cells = [*([variables.get(name)] for name in code.cells), *closure]
        self.stack: list[Any] = []
        self.has_words = code.python >= (3, 6)
        self.jump_unit = 2 if code.python >= (3, 10) else 1
        self.at = self.opcode = 0

    def run(self) -> Any:
        while True:
            argument = self._fetch()
            if self.opcode == RETURN:
                return self.stack.pop()
            if self.opcode in UNARY:
                self.stack.append(UNARY[self.opcode](self.stack.pop()))
            elif self.opcode in BINARY:
                self.stack.append(BINARY[self.opcode](*self._take(2)))
            elif self.opcode in NAMES:
                getattr(self, f"do_{NAMES[self.opcode]}")(argument)
            else:
                raise _beyond(self.code)

    def _fetch(self) -> int:
        self.opcode = self.code.instructions[self.at]
        size = 1 if self.has_words else 2 * (self.opcode >= FIRST_WITH_ARGUMENT)
        self.at += 1 + size
        argument = int.from_bytes(self.code.instructions[self.at - size : self.at], "little")
        is_extended = self.has_words and self.opcode == EXTENDED
        return argument << 8 | self._fetch() if is_extended else argument

    def _take(self, count: int) -> list[Any]:
        start = len(self.stack) - count
        taken, self.stack[start:] = self.stack[start:], []
        return taken

    def do_nothing(self, _: int) -> None:
        pass

    def do_pop(self, _: int) -> None:
        self.stack.pop()

    def do_rotate(self, _: int) -> None:
        self.stack.insert(1 - self.opcode, self.stack.pop())

    def do_duplicate(self, _: int) -> None:
        self.stack.append(self.stack[-1])

    def do_constant(self, number: int) -> None:
        self.stack.append(self.code.constants[number])

    def do_global(self, number: int) -> None:
        name = self.code.names[number]
        known = {**vars(builtins), "xrange": range}
        self.stack.append(known[name] if name in known else self.names[name])

    def do_load(self, number: int) -> None:
        self.stack.append(self.variables[self.code.variables[number]])

    def do_store(self, number: int) -> None:
        self.variables[self.code.variables[number]] = self.stack.pop()

    def do_cell(self, number: int) -> None:
        self.stack.append(self.cells[number])

    def do_load_cell(self, number: int) -> None:
        self.stack.append(self.cells[number][0])

    def do_store_cell(self, number: int) -> None:
        self.cells[number][0] = self.stack.pop()

    def do_attribute(self, number: int) -> None:
        self.stack.append(getattr(self.stack.pop(), self.code.names[number]))

    def do_import(self, number: int) -> None:
        _, wanted = self._take(2)
        self.stack.append(__import__(self.code.names[number], fromlist=wanted or ()))

    def do_import_from(self, number: int) -> None:
        self.stack.append(getattr(self.stack[-1], self.code.names[number]))

    def do_store_item(self, _: int) -> None:
        value, holder, key = self._take(3)
        holder[key] = value

    def do_slice(self, _: int) -> None:
        stop = self.stack.pop() if self.opcode in (32, 33) else None
        start = self.stack.pop() if self.opcode in (31, 33) else None
        self.stack.append(self.stack.pop()[start:stop])

    def do_make_slice(self, count: int) -> None:
        self.stack.append(slice(*self._take(count)))

    def do_tuple(self, count: int) -> None:
        self.stack.append(tuple(self._take(count)))

    def do_list(self, count: int) -> None:
        self.stack.append(self._take(count))

    def do_append(self, depth: int) -> None:
        item = self.stack.pop()
        self.stack[-depth].append(item)

    def do_extend(self, depth: int) -> None:
        items = self.stack.pop()
        self.stack[-depth].extend(items)

    def do_unpack(self, _: int) -> None:
        self.stack += reversed(list(self.stack.pop()))

    def do_compare(self, number: int) -> None:
        self.stack.append(COMPARISONS[number](*self._take(2)))

    def do_in(self, is_negated: int) -> None:
        self.do_compare(6 + is_negated)

    def do_is(self, is_negated: int) -> None:
        self.do_compare(8 + is_negated)

    def do_jump(self, target: int) -> None:
        self.at = target * self.jump_unit

    def do_skip(self, distance: int) -> None:
        self.at += distance * self.jump_unit

    def do_jump_if(self, target: int) -> None:
        if bool(self.stack.pop()) == (self.opcode == 115):
            self.do_jump(target)

    def do_jump_or_pop(self, target: int) -> None:
        if bool(self.stack[-1]) == (self.opcode == 112):
            self.do_jump(target)
        else:
            self.stack.pop()

    def do_iterate(self, distance: int) -> None:
        try:
            self.stack.append(next(self.stack[-1]))
        except StopIteration:
            self.stack.pop()
            self.do_skip(distance)

    def do_call(self, counts: int) -> None:
        count, named = (counts, 0) if self.has_words else (counts & 255, counts >> 8)
        pairs, (function, *args) = self._take(2 * named), self._take(count + 1)
        self.stack.append(function(*args, **dict(zip(pairs[::2], pairs[1::2]))))

    def do_call_with_keywords(self, count: int) -> None:
        if not self.has_words:
            raise _beyond(self.code)
        keys = self.stack.pop()
        values, (function, *args) = self._take(len(keys)), self._take(count - len(keys) + 1)
        self.stack.append(function(*args, **dict(zip(keys, values))))

    def do_function(self, parts: int) -> None:
        code = self._take(1 + (self.code.python > (2, 7)))[0]
        has_closure = parts & 8 if self.has_words else self.opcode == 134
        closure = self.stack.pop() if has_closure else ()
        if parts & (6 if self.has_words else ~255):
            raise _beyond(self.code)
        defaults = self.stack.pop() if self.has_words and parts & 1 else ()
        defaults = defaults if self.has_words else self._take(parts)
        # Only the outer code may show which version it is.
        inner = code._replace(python=max(code.python, self.code.python))
        self.stack.append(function_of(inner, self.names, defaults, closure))
