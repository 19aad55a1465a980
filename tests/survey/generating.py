"""Makes calls from the snapshots' signatures and tables of values."""

import ast
from itertools import product

from codemods.api.moves import successor
from codemods.api.signature import Signature
from codemods.api.snapshot import TODAY


def public(release, module, kind):
    """The classes or functions of one of Keras's modules, each under one of its names."""
    owner = f"{release.package}.{module}"
    found = {}
    for name in sorted(release.snapshot.members(owner), key=preference):
        symbol = release.snapshot.get(f"{owner}.{name}")
        if symbol.kind == kind and f"{owner}.{name}" in symbol.names:
            found.setdefault(symbol, name)
    return {name: symbol for symbol, name in found.items()}


def preference(name):
    """`Conv2D` and `MaxPooling2D`, `MaxNorm` and `mean_squared_error`, before their aliases."""
    return "Convolution" in name, name.islower() or name.isupper(), -len(name), name


def is_gone(release, api):
    """One probe is enough to show that."""
    name = f"{release.package}.{api}"
    return not (TODAY.has(name) or TODAY.has(f"tensorflow.keras.{api}") or successor(name))


def table(text):
    """Lines such as `padding: "same" | "causal"`. Several names may share a line."""
    values = {}
    for line in filter(str.strip, text.splitlines()):
        names, _, choices = line.partition(":")
        for name in names.split():
            values[name] = [choice.strip() for choice in choices.split(" | ")]
    return values


def choices(values, owner, parameter):
    """A row for `Owner.parameter` goes before one for `parameter`, and that before `*_suffix`."""
    keys = f"{owner}.{parameter}", parameter, f"*_{parameter.rpartition('_')[2]}"
    return next((values[key] for key in keys if key in values), [])


def variations(owner, signature, values, crossed=(), skip=0, extra=()):
    """The arguments of a plain call, and what to change in it for each of the others.

    A required parameter gets its first value. Each other value is tried by itself, and the
    parameters of each group in `crossed` in all their combinations.
    """
    signature = signature or Signature((), (), {}, False, False)
    names = [*(signature.positional + signature.keyword_only)[skip:], *extra]
    required = [n for n in signature.positional[skip:] if n not in signature.defaults]
    base = {name: choices(values, owner, name)[0] for name in required}
    usual = {name: ast.unparse(node) for name, node in signature.defaults.items()} | base
    others = {
        name: [c for c in choices(values, owner, name) if normal(c) != normal(usual.get(name))]
        for name in names
    }
    changes = [{}] + [{name: choice} for name in others for choice in others[name]]
    for group in crossed:
        if all(others.get(name) for name in group):
            mixes = product(*(others[name] for name in group))
            changes += [dict(zip(group, mix, strict=True)) for mix in mixes]
    return base, changes


def normal(text):
    return text and text.replace('"', "'")


def written(arguments):
    return ", ".join(f"{name}={value}" for name, value in arguments.items())
