"""The kinds of thing, and the calls and attributes that give each, from `api/tables/kinds.toml`."""

from enum import Flag, auto
from functools import cache

from codemods.api.aliases import canonical
from codemods.api.moves import rows

GET_WEIGHTS = ("keras.regularizers.Regularizer", "keras.constraints.Constraint")


class Kind(Flag):
    NONE = auto()
    BOOL = auto()
    INT = auto()
    FLOAT = auto()
    TEXT = auto()
    LIST = auto()
    TUPLE = auto()
    DICT = auto()
    FUNCTION = auto()
    CLASS = auto()
    OBJECT = auto()
    ARRAY = auto()
    """NumPy's."""
    TENSOR = auto()
    TF_VARIABLE = auto()
    WEIGHT = auto()
    """One of Keras's variables. In Keras 2 it was a `tf.Variable`; today it only wraps one."""
    UNKNOWN = auto()

    NUMBER = INT | FLOAT
    SEQUENCE = LIST | TUPLE
    CONTAINER = SEQUENCE | DICT
    VARIABLE = TF_VARIABLE | WEIGHT


@cache
def result_kinds() -> dict[str, Kind]:
    table = rows("result_kinds")
    return {canonical(name): Kind[kind] for kind, names in table.items() for name in names.split()}


@cache
def listed(row: str) -> frozenset[str]:
    """The names in a row of `kind_rules`."""
    return frozenset(rows("kind_rules")[row].split())
