"""Finds the rules."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache

import codemods.rules
from codemods.config import suggestion
from codemods.errors import TfmodError
from codemods.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    found = pkgutil.walk_packages(codemods.rules.__path__, "codemods.rules.")
    modules = (importlib.import_module(module.name) for module in found)
    rules = [module.rule for module in modules if hasattr(module, "rule")]
    return {rule.name: rule for rule in sorted(rules, key=lambda rule: rule.name)}


def rules_named(names: Iterable[str]) -> list[Rule]:
    for name in names:
        if name not in all_rules():
            hint = suggestion(name, all_rules(), "`tfmod rules` lists them")
            raise TfmodError(f"there is no rule named {name!r}; {hint}")
    return [all_rules()[name] for name in names]
