"""A file cannot be opened, decoded or parsed, so nothing in it was checked.

The file is left as it is, and the rest of the project is handled as usual. In a notebook, only the
cell at fault is left out.
"""

from codemods.rule import Rule

rule = Rule("unreadable-file", __doc__)
