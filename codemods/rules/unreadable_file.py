"""A file cannot be opened, decoded or parsed, so nothing in it was checked.

The file is left as it is, and the rest of the project is handled as usual.
"""

from codemods.rule import Rule

# There is no tree to trigger on, so the engine makes these findings itself.
rule = Rule("unreadable-file", __doc__)
