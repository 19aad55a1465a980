"""The value model: what an expression may be, and where a value may go."""

# These register the steps that `solver.infer` takes.
from codemods.analysis.infer import attributes, elements, parameters, results, variables

__all__ = ["attributes", "elements", "parameters", "results", "variables"]
