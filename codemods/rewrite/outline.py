"""A stretch of code with its operands and comments masked: `f(a + b,  # why` is `ǂ0ǂ(ǂ1ǂ,  #ǂ2ǂ`.

This is all that LibCST is given. It is flat however deep the code is, and what is masked is never
written again, so its bytes stay and other fixes can work inside it in the same round.
"""

import re
from collections.abc import Iterator

from codemods.sources.source import Splice

Span = tuple[int, int]
MASK = re.compile(r"#?ǂ(\d+)ǂ")
COMMENT = re.compile("#.*")


class Outline:
    def __init__(self, text: str, whole: Span, operands: list[Span]) -> None:
        self.text, self.whole, self.masked = text, whole, list[Span]()
        parts, at = [], whole[0]
        for operand in [*sorted(operands), (whole[1], whole[1])]:
            comments = (comment.span() for comment in COMMENT.finditer(text, at, operand[0]))
            for start, end in [*comments, operand]:
                # The space keeps a mask apart from the keyword of `with f()as x`.
                parts += [text[at:start], " " * text[at:start][-1:].isalpha()]
                if start < end:
                    parts += ["#" * (text[start] == "#"), f"ǂ{len(self.masked)}ǂ"]
                    parts += [" " * text[end : end + 1].isalpha()]
                    self.masked.append((start, end))
                at = end
        self.code = "".join(parts)

    def first_operand(self, code: str) -> Span:
        """The source of the first operand in a part of the outline. A bare `*` has none."""
        mask = MASK.search(COMMENT.sub("", code))
        return self.masked[int(mask[1])] if mask else (0, 0)

    def splices(self, code: str) -> Iterator[Splice]:
        """What turns the source into this edited outline, in which masks keep their order."""
        old, new = MASK.split(self.code), MASK.split(code)
        at, last = self.whole[0], -1
        for gap, index in zip(new[::2], [*map(int, new[1::2]), len(self.masked)], strict=True):
            start, end = self.masked[index] if index < len(self.masked) else (self.whole[1], 0)
            if index > last + 1 or gap != old[2 * index]:
                yield Splice(at, start, gap)
            at, last = end, index
