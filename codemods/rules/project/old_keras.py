"""A pin allows a Keras 3 older than 3.16, on which migrated code can fail or give other numbers.

TensorFlow 2.22 accepts Keras 3.12, but support code that uses Keras refuses anything before 3.16.
So this is a finding where the pin allows nothing newer and the project has such code, and otherwise
a note. `fix --update-pins` moves the pin. See `docs/support-code.md`.
"""

from codemods.rule import Rule

rule = Rule("old-keras", __doc__)
