"""A file cannot be opened, decoded or parsed, so nothing in it was checked.

The file is left as it is, and the rest of the project is handled as usual. In a notebook, only the
cell at fault is left out. That is a note where the cell cannot have parsed on the notebook's own
Python either, as with the blanks of an exercise.
"""

from codemods.rule import Rule

rule = Rule("unreadable-file", __doc__)
