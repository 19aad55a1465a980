"""A pin rules out today's TensorFlow, or a package that the code now needs is not listed.

This is a note, since pins are also how tfmod knows the era. `fix --update-pins` moves them.
"""

from codemods.rule import Rule

rule = Rule("stale-pin", __doc__)
