"""The file is written in Python 2, which today's TensorFlow does not run on.

`fix --unsafe` converts the syntax and the renamed built-ins and modules, and then migrates the
file. It cannot see where `str` held bytes. Divisions are left to `integer-division`.
"""

from codemods.rule import Rule

rule = Rule("python-2", __doc__)
