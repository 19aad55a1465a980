"""The short form: a subclass in the model's own file, for tensors that have names there."""

import ast
import re

from codemods.domain.keras.captures import captures_of, compile_calls, objectives
from codemods.domain.keras.model_calls import calls_on, precedes
from codemods.domain.keras.model_classes import is_written_to_capture
from codemods.domain.keras.saving import Role, accesses
from codemods.edits import Edit, code, insert_after, insert_before, replace
from codemods.infer import infer
from codemods.infer.calls import Call, as_call
from codemods.infer.placement import unused_name
from codemods.project.names import qualified, refers_to
from codemods.project.project import Module
from codemods.syntax.tree import contains, enclosing, module_of, parent, position, scope_of

CLASS = '''
class {name}($keras.Model):
    """While a step runs, the loss finds the value of each `captured` tensor in its `live`."""

    def train_step(self, data):
        x, y, sample_weight = $keras.utils.unpack_x_y_sample_weight(data)
        with $tensorflow.GradientTape() as tape:
            y_pred, loss = self.forward(x, y, sample_weight, training=True)
            loss = self.optimizer.scale_loss(loss)
        self.optimizer.apply(tape.gradient(loss, self.trainable_weights), self.trainable_weights)
        return self.compute_metrics(x, y, y_pred, sample_weight)

    def test_step(self, data):
        x, y, sample_weight = $keras.utils.unpack_x_y_sample_weight(data)
        y_pred, _ = self.forward(x, y, sample_weight, training=False)
        return self.compute_metrics(x, y, y_pred, sample_weight)

    def forward(self, x, y, sample_weight, training):
        whole = $keras.Model(self.input, [self.output, list(self.captured)])
        y_pred, values = whole(x, training=training)
        for tensor, value in zip(self.captured, values):
            tensor.live = value
        loss = self.compute_loss(x, y, y_pred, sample_weight, training)
        self.metrics[0].update_state(loss, sample_weight=$tensorflow.shape(values[0])[0])
        return y_pred, loss
'''
MAY_GIVE_SEVERAL = re.compile(
    "Attention|Bidirectional|GRU|Identity|Lambda|LSTM|RNN|TimeDistributed"
)
NEED_THE_GENERAL_FORM = ("add_loss", "add_metric", "to_json", "get_config")


def edits(compiling: Call) -> list[Edit] | None:
    model, reads = compiling.receiver, _reads(compiling)
    made = as_call(infer(model).only) if model else None
    if not (model and made and refers_to(made.node.func, "keras.Model")):
        return None
    variable, names = _variable_of(made.node), [_name_of(read, made.node) for read in reads]
    if not (variable and names and all(names)):
        return None
    if calls_on(model, *NEED_THE_GENERAL_FORM) or _is_shared(compiling, reads):
        return None
    home = module_of(made.node)
    # Whatever loads a saved model must import its class, and a script cannot be imported.
    if any(access.role is Role.SAVES_MODEL for access in accesses(home.project)):
        return None
    name, definition = _subclass(home)
    captured = ", ".join(dict.fromkeys(filter(None, names)))
    return [
        *definition,
        replace(made.node.func, name),
        insert_after(made, f"{variable}.captured = [{captured}]"),
        *(replace(read, code("{read}.live", read=read)) for read in reads),
    ]


def _reads(compiling: Call) -> list[ast.expr]:
    captures = map(captures_of, objectives(compiling))
    return list(dict.fromkeys(read for found in captures for read in found.reads))


def _variable_of(made: ast.Call) -> str | None:
    """The name that holds this result, and no other, each time that its function runs."""
    match parent(made):
        case ast.Assign([ast.Name(name)]) if not enclosing(made, ast.For, ast.While):
            return name if len(scope_of(made).bindings.get(name, [])) == 1 else None
    return None


def _name_of(read: ast.expr, model: ast.Call) -> str | None:
    """The variable that holds the one tensor that this reads, where the model is made."""
    tensor = as_call(infer(read).only)
    if tensor is None or not _is_one_tensor(tensor) or not precedes(tensor.node, model):
        return None
    return _variable_of(tensor.node)


def _is_one_tensor(made: Call) -> bool:
    """Whether it is an input, or the only result of a layer. Either has a row for each sample."""
    if made.calls("keras.Input"):
        return True
    layer = as_call(infer(made.at(made.node.func)).only)
    name = qualified(layer.node.func) if layer else None
    return bool(name and "keras.layers." in name and not MAY_GIVE_SEVERAL.search(name))


def _is_shared(compiling: Call, reads: list[ast.expr]) -> bool:
    """Whether another `compile` has these reads, or gives this model others."""
    home = module_of(compiling.node)
    again = {call.node for call in calls_on(compiling.receiver or compiling, "compile")}
    others = (c for m in home.project.mentioning("compile", home) for c in compile_calls(m))
    return any(
        theirs and (other.node in again or not theirs.isdisjoint(reads))
        for other in others
        if other.node is not compiling.node
        for theirs in [set(_reads(other))]
    )


def _subclass(home: Module) -> tuple[str, list[Edit]]:
    """All the models of a file share one, which goes above the first."""
    if written := next(filter(is_written_to_capture, home.nodes(ast.ClassDef)), None):
        return written.name, []
    name = unused_name("CapturingModel", home.tree)
    models = [call for call in home.nodes(ast.Call) if refers_to(call.func, "keras.Model")]
    first = min(models, key=position)
    above = next(statement for statement in home.tree.body if contains(statement, first))
    return name, [insert_before(above, code(CLASS, name=name))]
