"""`regularizers.l1_l2` used 0.01 for a factor that was left out, and now uses 0.

The fix writes the old factor out. The class `L1L2` always used 0, and is left alone.
"""

from collections.abc import Iterator

from codemods.edits import add_argument
from codemods.infer.calls import Call
from codemods.project.era import era_of
from codemods.rule import Finding, Fix, Rule

rule = Rule("l1-l2-default", __doc__, training_only=True)


@rule.on_call("keras.regularizers.l1_l2")
def default_factors(call: Call) -> Iterator[Finding]:
    missing = [factor for factor in ("l1", "l2") if call.argument(factor) is None]
    # Today the function is an alias of the class, so only the spelling tells them apart.
    if missing and era_of(call.node).is_legacy and str(call.name).endswith("l1_l2"):
        fix = None if call.unpacks else Fix(*(add_argument(call, f, "0.01") for f in missing))
        step = ", ".join(f"{factor}=0.01" for factor in missing)
        yield Finding(call, f"a factor left out is now 0, not 0.01; pass {step}", fix, silent=True)
