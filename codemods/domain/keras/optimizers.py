"""Which of Keras's optimizers a piece of code meant. The same names stood for three generations."""

import ast
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from codemods.api.aliases import canonical
from codemods.api.moves import rows
from codemods.domain.keras.embeddings import has_costly_table, has_sparse_gradients
from codemods.domain.keras.model_calls import is_untraced
from codemods.infer import infer
from codemods.infer.calls import Call
from codemods.infer.constants import constant
from codemods.infer.models.instances import OPTIMIZER, SCHEDULE, is_instance
from codemods.infer.models.kinds import is_weight_list
from codemods.infer.models.python import builtin
from codemods.infer.solver import search
from codemods.infer.values import Value
from codemods.project.era import Era, era_of
from codemods.project.names import refers_to
from codemods.project.project import Module
from codemods.project.queries import memoized
from codemods.project.references import references_to
from codemods.syntax.tree import module_of, walk

KINDS = ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam")
BY_NAME = {kind.lower(): kind for kind in KINDS}
LATER_KINDS = ("Ftrl", "AdamW", "Adafactor", "Lion")
LAZY_KINDS = ("SGD", "RMSprop", "Adamax", "Adadelta", "Ftrl", "Nadam")
BUILT_IN = tuple(f"keras.optimizers.{kind}" for kind in KINDS + LATER_KINDS)
SPELT_AS_SECOND = re.compile(r"\.(legacy|optimizer_v2|python|compat\.v1)\.")
NADAM_DIFFERS = "Nadam takes other first steps than on TensorFlow 2.11 to 2.15; compare a short run"
PLAIN_RMSPROP = (
    "lr",
    "learning_rate",
    "rho",
    "epsilon",
    "name",
    "clipnorm",
    "clipvalue",
    "global_clipnorm",
)
FIRST_GENERATION = "the code was written for Keras 2.3 or earlier"


class Generation(Enum):
    FIRST = auto()
    """Standalone Keras up to 2.3."""
    SECOND = auto()
    """`OptimizerV2`: tf.keras up to 2.10, and `optimizers.legacy` after that."""
    THIRD = auto()
    """tf.keras 2.11 to 2.15."""


@dataclass(frozen=True)
class Optimizer:
    """A built-in optimizer, made by a call or else named by a string."""

    kind: str
    spelling: str
    home: Module
    call: Call | None = None

    @staticmethod
    def made_by(call: Call) -> "Optimizer":
        name = call.name or ""
        return Optimizer(canonical(name).rpartition(".")[2], name, module_of(call.node), call)

    @property
    def era(self) -> Era:
        return era_of(self.home)

    def given(self, *names: str) -> Value | None:
        return self.call.argument(*names) if self.call else None

    @cached_property
    def generation(self) -> Generation | None:
        era = self.era
        if ".experimental." in self.spelling or self.kind in LATER_KINDS[1:]:
            return Generation.THIRD
        if SPELT_AS_SECOND.search(self.spelling):
            return None if era.is_current else Generation.SECOND
        if self.is_standalone and (era.keras <= (2, 3) if era.keras else era.is_tf1):
            return Generation.FIRST
        if era.before("2.11") or (self.given("decay") and not era.is_current):
            return Generation.SECOND
        return Generation.THIRD if era.is_legacy and era.since("2.11") else None

    @property
    def is_standalone(self) -> bool:
        return self.spelling.startswith("keras.") and not SPELT_AS_SECOND.search(self.spelling)

    @property
    def may_be_first(self) -> bool:
        """Old code that imports `keras` itself mostly is, although nothing may prove it."""
        is_open = self.era.is_legacy and not self.era.since("2.2") and not self.era.keras
        return self.generation is Generation.FIRST or (self.is_standalone and is_open)

    @property
    def doubt(self) -> str | None:
        """What a fix assumes if it takes the optimizer to be of the first generation."""
        is_open = self.may_be_first and self.generation is not Generation.FIRST
        return FIRST_GENERATION if is_open else None

    @property
    def starts_sums_at_zero(self) -> bool:
        """Given by name, Adagrad went through `from_config`, which had a default of its own."""
        is_named = self.kind == "Adagrad" and self.call is None
        return is_named and not self.may_be_first and self.era.before("2.3")

    @property
    def changed_defaults(self) -> dict[str, str]:
        """The arguments left out whose default was another, with the old value."""
        old = rows("optimizer_defaults").get(self.kind, {}) if self.may_be_first else {}
        if self.starts_sums_at_zero:
            old = {"initial_accumulator_value": "0.0"}
        if self.kind == "Lion" and self.era.is_legacy:
            old = {"learning_rate": "0.0001"}
        names = self.call.arguments if self.call else {}
        given = {"learning_rate" if name == "lr" else name for name in names}
        return {name: value for name, value in old.items() if name not in given}

    @property
    def clips_globally(self) -> bool:
        """Whether `clipnorm` bounded the norm of all the gradients together."""
        return self.may_be_first and self.is_set("clipnorm")

    def is_set(self, name: str) -> bool:
        given = self.given(name)
        return given is not None and not infer(given).must(lambda o: constant(o) in (None, 0))

    @property
    def lost_arithmetic(self) -> str | None:
        """How the step was worked out, where no argument gives that today."""
        is_old = self.generation in (Generation.FIRST, Generation.SECOND)
        return self.old_arithmetic if is_old else None

    @property
    def old_arithmetic(self) -> str | None:
        """What sets this optimizer apart from today's, if it is from before 2.11."""
        start = self.given("initial_accumulator_value")
        if self.kind == "RMSprop":
            momentum = constant(self.given("momentum"))
            has_momentum = isinstance(momentum, float) and momentum > 0
            return None if has_momentum else "added epsilon outside the square root"
        if self.kind == "Adagrad":
            is_small = constant(start) != 0.1 if start else self.generation is Generation.FIRST
            matters = is_small or self.starts_sums_at_zero or self.is_set("epsilon")
            return "added epsilon outside the square root" if matters else None
        return "warmed its momentum up more slowly" if self.kind == "Nadam" else None

    @property
    def decay_is_no_schedule(self) -> bool:
        """A schedule cannot stand for `decay` if the rate is one already, or is read or set."""
        if self.call is None or not self.is_set("decay") or self.kind not in KINDS[:-1]:
            return False
        rate = self.given("lr", "learning_rate")
        is_scheduled = rate is not None and is_instance(rate, SCHEDULE)
        return is_scheduled or touches_rates(module_of(self.call.node))

    @property
    def sums_a_costly_table(self) -> bool:
        """Whether its subclass should sum an embedding's gradients, as a dense one is too slow."""
        is_alike = self.kind == "Adam" or self.generation in (Generation.FIRST, Generation.SECOND)
        is_old = self.era.is_legacy and self.kind in ("Adam", "Adagrad", "RMSprop")
        return bool(is_old and is_alike and has_costly_table(self.home))

    @property
    def left_absent_rows(self) -> bool:
        """Whether it stepped only those rows of an embedding whose tokens were in the batch."""
        is_lazy = self.is_set("momentum") or self.kind in LAZY_KINDS[2:]
        return is_lazy and self.generation is Generation.SECOND and has_sparse_gradients(self.home)

    @property
    def why_old_class(self) -> str | None:
        """What it did, that only a subclass in the support code still does."""
        if self.left_absent_rows:
            return "left alone the rows of tokens that a batch lacks"
        if self.lost_arithmetic:
            return self.lost_arithmetic
        if self.decay_is_no_schedule:
            return "applied decay to a rate that other code can read and set"
        return "summed the gradients of a repeated token" if self.sums_a_costly_table else None

    @property
    def needs_old_class(self) -> bool:
        return self.why_old_class is not None

    @property
    def old_class(self) -> str:
        if self.left_absent_rows:
            return f"Lazy{self.kind}"
        written = self.call.written if self.call else []
        is_plain = len(written) == sum(bool(self.given(name)) for name in PLAIN_RMSPROP)
        # A class that reaches the call through a variable may get other arguments elsewhere.
        is_plain = is_plain and (not self.call or refers_to(self.call.node.func, self.spelling))
        if self.kind == "RMSprop" and is_plain and not self.sums_a_costly_table:
            near = self.home.project.mentioning("decay", self.home)
            if not any(module.attributes("decay") for module in near):
                return "Keras2RMSprop"
        return f"Legacy{self.kind}"


@memoized
def touches_rates(near: Module) -> bool:
    project = near.project
    callbacks = ("keras.callbacks.ReduceLROnPlateau", "keras.callbacks.LearningRateScheduler")
    return bool(references_to(project, *callbacks, near=near)) or any(
        may_be_optimizer(node.value)
        for word in ("lr", "learning_rate")
        for module in project.mentioning(word, near)
        for node in module.attributes(word)
    )


def may_be_optimizer(value: ast.AST) -> bool:
    """Whether it is known to be one, or is the `optimizer` of something that cannot be traced."""
    return is_instance(value, OPTIMIZER) or any(
        isinstance(found.node, ast.Attribute)
        and found.node.attr == "optimizer"
        and is_untraced(found.at(found.node.value))
        for found in infer(value)
    )


def draws_on_weights(pairs: Value) -> bool:
    """Whether a list of variables, or of gradients paired with them, may hold a layer's weights."""
    return any(map(is_weight_list, search(pairs, _drawn_from)))


def _drawn_from(items: Value) -> list[Value]:
    match items.node:
        case ast.Call(func, parts) if builtin(func) in ("zip", "list", "tuple"):
            return [*map(items.at, parts)]
        case ast.ListComp(generators=loops) | ast.GeneratorExp(generators=loops):
            is_plain = any(read.attr == "value" for read in walk(items.node, ast.Attribute))
            return [] if is_plain else [items.at(loop.iter) for loop in loops]
        case ast.BinOp(left, ast.Add(), right):
            return [items.at(left), items.at(right)]
    return []
