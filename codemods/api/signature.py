"""The parameters of a function, be it TensorFlow's or the project's."""

import ast
from dataclasses import dataclass


@dataclass(slots=True)
class Signature:
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    defaults: dict[str, ast.expr]
    """In a snapshot, `...` stands for a default that is no literal."""
    takes_args: bool
    takes_kwargs: bool
    passed_on: tuple[str, ...] = ()
    """The keywords known to be accepted through `**kwargs`."""

    @classmethod
    def of(cls, parameters: ast.arguments, passed_on: tuple[str, ...] = ()) -> "Signature":
        positional = tuple(p.arg for p in [*parameters.posonlyargs, *parameters.args])
        keyword_only = tuple(p.arg for p in parameters.kwonlyargs)
        defaults = dict(zip(reversed(positional), reversed(parameters.defaults), strict=False))
        pairs = zip(keyword_only, parameters.kw_defaults, strict=True)
        defaults |= {name: default for name, default in pairs if default}
        stars = parameters.vararg is not None, parameters.kwarg is not None
        return cls(positional, keyword_only, defaults, *stars, passed_on)

    def names(self, keyword: str) -> bool:
        """Whether the function is known to take this keyword."""
        return keyword in self.positional + self.keyword_only + self.passed_on

    def bind(self, call: ast.Call, skip: int = 0) -> dict[str, ast.expr | ast.keyword]:
        """The call's arguments by parameter, as far as unpacking lets them be told."""
        bound: dict[str, ast.expr | ast.keyword] = {}
        for name, argument in zip(self.positional[skip:], call.args, strict=False):
            if isinstance(argument, ast.Starred):
                break
            bound[name] = argument
        return bound | {keyword.arg: keyword for keyword in call.keywords if keyword.arg}
