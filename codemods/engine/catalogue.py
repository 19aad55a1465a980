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
def rules_by_folder() -> dict[str, list[Rule]]:
    folders: dict[str, list[Rule]] = {}
    for found in pkgutil.walk_packages(codemods.rules.__path__, "codemods.rules."):
        if rule := getattr(importlib.import_module(found.name), "rule", None):
            folders.setdefault(found.name.rpartition(".")[0], []).append(rule)
    return folders


@cache
def all_rules() -> dict[str, Rule]:
    rules = (rule for folder in rules_by_folder().values() for rule in folder)
    return {rule.name: rule for rule in sorted(rules, key=lambda rule: rule.name)}


def rules_named(names: Iterable[str]) -> list[Rule]:
    for name in names:
        if name not in all_rules():
            hint = suggestion(name, all_rules(), "`tfmod rules` lists them")
            raise TfmodError(f"there is no rule named {name!r}; {hint}")
    return [all_rules()[name] for name in names]
