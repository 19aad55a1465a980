"""The public attributes of layers, losses, metrics and the like, and their configs."""

from survey.families import losses, metrics, optimizers, schedules
from survey.generating import is_gone, public, variations, written
from survey.layer_calls import ON_TOKENS, VALUES, applied, layers, shapes_for
from survey.probe import Probe

ON_OLDER = r"^(layers.Dense|optimizers.Adam) "
OF_ANY_LAYER = ("Dense", "SimpleRNN")
"""These stand for all layers, in what the base classes have."""
OTHERS = {
    "losses": losses.VALUES,
    "metrics": metrics.VALUES,
    "optimizers": optimizers.VALUES,
    "optimizers.schedules": schedules.VALUES,
    "initializers": {},
    "regularizers": {},
    "constraints": {},
}
ABSTRACT = {"Loss", "Metric", "Optimizer", "LearningRateSchedule", "Initializer", "Regularizer"}
ABSTRACT |= {"Constraint", "Reduction", "TFOptimizer", "zip"}


def probes(release):
    for name, api, symbol in layers(release):
        if not ON_TOKENS.match(name) and not is_gone(release, api):
            base, _ = variations(name, symbol.signature, VALUES)
            base |= {"groups": "2"} if name == "GroupNormalization" else {}
            shapes = shapes_for(name)
            call = applied(name, [f"keras.Input({shape})" for shape in shapes])
            if name not in OF_ANY_LAYER and len(shapes) == 1:  # Building is cheaper than calling.
                call = f"layer.build({(None, *shapes[0][name.endswith('Cell') :])})"
            made = f"layer = keras.{api}({written(base)})\n{call}\n"
            yield from of_object(release, api, symbol, made, "layer", name in OF_ANY_LAYER)
            given = [(None, *shape) for shape in shapes]
            if name != "MultiHeadAttention" and not name.endswith("Cell"):
                asked = f"layer.compute_output_shape({given if len(given) > 1 else given[0]})"
                yield Probe(api, "compute_output_shape", f'{made}see("value", {asked})')
    for module, values in OTHERS.items():
        for name, symbol in public(release, module, "class").items():
            if name not in ABSTRACT and not is_gone(release, api := f"{module}.{name}"):
                base, _ = variations(name, symbol.signature, values)
                made = f"made = keras.{api}({written(base)})\n"
                is_first = name in ("MeanSquaredError", "Adam")
                yield from of_object(release, api, symbol, made, "made", is_first)


def of_object(release, api, symbol, made, name, with_inherited):
    """One probe reads all the attributes. Those that only the class's code uses are left out."""
    parameters = symbol.signature.positional if symbol.signature else ()
    owners = [symbol.names[0], *symbol.bases]
    listed = {member for owner in owners for member in release.snapshot.members(owner)}
    wanted = listed if with_inherited else set(release.snapshot.members(owners[0]))
    kinds = {m: release.snapshot.get(f"{owners[0]}.{m}").kind for m in wanted}
    members = {m for m, kind in kinds.items() if kind == "value"} | {*parameters, "name"}
    for member in sorted(members - {"weights"}):
        yield Probe(api, f".{member}", f'{made}see("value", described({name}.{member}))')
    config = f"{name}.get_config()"
    for key in parameters:
        yield Probe(api, f"config[{key}]", f'{made}see("value", described({config}["{key}"]))')
    yield Probe(api, "from_config", f'{made}keras.{api}.from_config({config})\nsee("value", 0)')
