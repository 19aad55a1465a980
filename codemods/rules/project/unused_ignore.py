"""A `# tfmod: ignore[...]` comment suppresses nothing, so it can only hide a future finding."""

from codemods.rule import Rule

rule = Rule("unused-ignore", __doc__)
