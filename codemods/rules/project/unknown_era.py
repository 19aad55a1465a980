"""It is not settled which TensorFlow the code was written for, and a finding depends on it.

The same line can be right in one era and wrong in another: `"hard_sigmoid"` had another slope
before Keras 3, and `tf.nn.dropout(x, 0.9)` once kept 90%. This is given once for a project or
folder, at the first place that depends on the era, and lists the others. Code that means the same
in every era never causes it.

One line in `pyproject.toml` settles it, as does `--from`. Write `"2.22"` for today's code.

```toml
[tool.tfmod]
from = "2.15"
```
"""

from codemods.rule import Rule

rule = Rule("unknown-era", __doc__)
