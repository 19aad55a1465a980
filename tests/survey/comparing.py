"""Says in which aspects two runs of a probe differ."""

import numpy as np

STANDARD_ERRORS = 5
TOLERANCES = {"float16": (1e-2, 5e-3), "bfloat16": (5e-2, 5e-2)}
ABSENT = {"raises": "nothing", "message": "it was not seen"}


def raises(seen):
    return isinstance(seen, dict) and "raises" in seen


def ran(old):
    return any(not raises(seen) for seen in old.values()) and "run" not in old


def differences(old, new):
    """What raised or was NaN on the old release is left out, since no working program did it."""
    if not ran(old):
        return {}
    if "run" in new:
        return {"raises": "{raises}: {message}".format(**new["run"])}
    found = {}
    for aspect, before in old.items():
        after = new.get(aspect, ABSENT)
        if raises(after) and not raises(before):
            found[f"{aspect} raises"] = "{raises}: {message}".format(**after)
        elif not raises(before):
            for kind, then, now in mismatches(before, after):
                found.setdefault(f"{aspect} {kind}".strip(), f"{then!s:.140} -> {now!s:.140}")
    return found


def mismatches(old, new):
    match old, new:
        case {"dtype": _, "values": _}, {"dtype": _, "values": _}:
            yield from in_arrays(old, new)
        case {"law": _}, {"law": _}:
            yield from in_laws(old, new)
        case ({"shape": [], "values": [number]}, int() | float() as other):
            yield from mismatches(number, other)
        case (int() | float() as other, {"shape": [], "values": [number]}):
            yield from mismatches(other, number)
        case (None, {"values": values}) | ({"values": values}, None) if not any(values):
            pass  # A gradient of zero.
        case dict(), dict() if old.keys() == new.keys():
            for key in old:
                yield from mismatches(old[key], new[key])
        case list(), list() if len(old) == len(new):
            for pair in zip(old, new, strict=True):
                yield from mismatches(*pair)
        case ((int() | float()), (int() | float())):
            if not np.isnan(old) and not np.isclose(old, new, rtol=2e-4, atol=1e-9):
                yield "", old, new
        case _ if old != new:
            yield "", old, new


def in_arrays(old, new):
    if old["dtype"] != new["dtype"]:
        yield "dtype", old["dtype"], new["dtype"]
    if old["shape"] != new["shape"]:
        yield "shape", old["shape"], new["shape"]
    elif "string" in (old["dtype"], new["dtype"]):
        if old["values"] != new["values"]:
            yield "", old["values"], new["values"]
    else:
        relative, absolute = max(TOLERANCES.get(a["dtype"], (2e-4, 2e-6)) for a in (old, new))
        then, now = np.array(old["values"], float), np.array(new["values"], float)
        scale = max(1, np.abs(then[np.isfinite(then)]).max(initial=0))
        apart = ~np.isclose(now, then, rtol=relative, atol=absolute * scale)
        if (apart := apart & ~np.isnan(then)).any():
            yield "", brief(then[apart]), brief(now[apart])


def in_laws(old, new):
    then, now = np.array(old["law"]), np.array(new["law"])
    if then.shape != now.shape:
        yield "shape", then.shape, now.shape
        return
    allowed = STANDARD_ERRORS * np.hypot(old["error"], new["error"]) + 1e-4 * abs(then) + 1e-12
    # Among many means, a rare event that one run missed leaves a few with no error at all.
    if (apart := abs(then - now) > allowed).sum() > then.size // 20:
        yield "", brief(then[apart]), brief(now[apart])


def brief(numbers):
    return " ".join(f"{number:.5g}" for number in numbers[:4])
