"""The arguments of one call of `fit` or its kin, which the probe reads and exchanges."""

from __future__ import annotations

import inspect
import math
from numbers import Real
from typing import Any

import numpy as np

from .batches import DEFAULT_BATCH_SIZE, Batches, batch_count, is_stream
from .trace import Array

ARRAYS = ("x", "y", "sample_weight")


class FitCall:
    def __init__(
        self, original: Any, call: inspect.BoundArguments, name: str, is_recorded: bool
    ) -> None:
        self.original, self.call, self.name, self.is_recorded = original, call, name, is_recorded
        self.arguments = call.arguments
        self._source = "generator" if "generator" in self.arguments else "x"

    @property
    def source(self) -> Any:
        return self.arguments[self._source]

    @property
    def callbacks(self) -> list[Any]:
        given = self.arguments["callbacks"]
        return list(getattr(given, "callbacks", given) or [])

    @property
    def held_out(self) -> float:
        has_own = self.arguments.get("validation_data") is not None
        return 0.0 if has_own else self.arguments.get("validation_split") or 0.0

    @property
    def batches_per_epoch(self) -> int | None:
        steps = self.arguments.get("steps_per_epoch") or self.arguments.get("steps")
        size = self.arguments.get("batch_size")
        return math.ceil(steps) if steps else batch_count(self.source, size, self.held_out)

    @property
    def batching(self) -> dict[str, Array]:
        """What the program asked for, which the first few batches do not show."""
        if is_stream(self.source):
            return {"batches": np.array(self.batches_per_epoch)} if self.batches_per_epoch else {}
        rows = batch_count(self.source, 1, self.held_out)
        size = {"batch size": np.array(self.arguments.get("batch_size") or DEFAULT_BATCH_SIZE)}
        return {
            **(size if self.name == "fit" else {}),
            **({"rows": np.array(rows)} if rows else {}),
        }

    @property
    def shuffle(self) -> dict[str, str]:
        """The probe switches it off. It has no effect on most streams."""
        return {} if is_stream(self.source) else {"shuffle": str(bool(self.arguments["shuffle"]))}

    @property
    def class_weights(self) -> dict[str, float]:
        given = self.arguments.get("class_weight")
        pairs = given.items() if isinstance(given, dict) else ()
        return {f"the weight of class {k}": float(v) for k, v in pairs if isinstance(v, Real)}

    @property
    def data(self) -> Any:
        return self.source if is_stream(self.source) else [self.arguments.get(n) for n in ARRAYS]

    def put(self, batches: Batches, data: Any, steps_name: str) -> None:
        if batches.feed:
            self.put_source(batches.feed(data))
        else:
            self.arguments.update(zip(ARRAYS, data))
        self.put_steps(batches, steps_name)

    def put_source(self, source: Any) -> None:
        self.arguments[self._source] = source

    def put_steps(self, batches: Batches, name: str) -> None:
        """A count that was a float stays one, since only some versions accept that."""
        steps = self.arguments.get(name)
        if batches.feed or steps:
            self.arguments[name] = (float if isinstance(steps, float) else int)(batches.count)

    def run(self) -> Any:
        """Standalone Keras takes only the first few arguments by position."""
        (_, model), (_, source), *named = self.arguments.items()
        rest = dict(named)
        return self.original(model, source, **rest.pop("kwargs", {}), **rest)
