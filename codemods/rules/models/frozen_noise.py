"""A random op that is wired into a model now gives one fixed draw.

In a graph it drew anew at each step. With eager execution it runs once, while the model is built,
so the noise becomes a constant. Nothing raises.
"""

from collections.abc import Iterator

from codemods.analysis.era import era_of
from codemods.analysis.graph_mode import programs_of
from codemods.analysis.project import Module
from codemods.analysis.symbolic_flow import noise_in
from codemods.rule import Finding, Rule

rule = Rule("frozen-noise", __doc__)


@rule.on_module
def drawn_once(module: Module) -> Iterator[Finding]:
    for call in noise_in(module):
        if era_of(call).is_tf1 or any(program.switches for program in programs_of(module)):
            cause = "this noise was drawn at each step, and is now drawn once"
            yield Finding(call, f"{cause}; draw it inside a layer's call", silent=True)
