"""A file or folder with TensorFlow code in it was not checked.

tfmod leaves out what git ignores, hidden folders that git does not track, and links to folders,
except for the files in them that the project imports. Name one on the command line to have it
checked and fixed, or add it to `exclude` to be rid of this note.
"""

from codemods.rule import Rule

rule = Rule("skipped-file", __doc__)
