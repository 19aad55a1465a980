"""The value model: what an expression may be, and where a value may go."""

# These register the steps that `infer` takes.
from codemods.infer import attributes, elements, parameters, results, variables
from codemods.infer.solver import infer

__all__ = ["attributes", "elements", "infer", "parameters", "results", "variables"]
