"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import importlib
import inspect
import re

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


def _node_of(tensor):
    """The call of a layer or operation that made a symbolic tensor."""
    operation, index, _ = tensor._keras_history
    return operation._inbound_nodes[index]


_PURE_MODULES = re.compile(
    r"keras\.src\.(legacy\.backend|losses\.losses)|tensorflow\.python\.ops\.((gen_)?"
    r"(array|audio|bincount|bitwise|candidate_sampling|clip|ctc|embedding|histogram|image|linalg"
    r"|list|manip|math|nn|parsing|random|random_crop|set|sort|sparse|special_math|spectral"
    r"|stateless_random|string|ragged_array|ragged_conversion|ragged_math)_ops(_impl|_stack|_v2)?"
    r"|check_ops|confusion_matrix|nn_impl|nn_impl_distribute|sets_impl|linalg\.linalg_impl"
    r"|losses\.losses_impl|signal\.\w+_ops|numpy_ops\.np_(array_ops|math_ops)"
    r"|ragged\.(ragged_\w+_ops?|segment_id_ops)|tensor_getitem_override)"
    r"|tensorflow\.python\.framework\.(constant_op|tensor_conversion)"
)


_IMPURE_NAMES = re.compile(
    r"immutable_const|debug_.*|.*(print|assign|inplace|eager_fallback|map_|_value$|^_|^set_|regist).*"
    r"|(batch_)?get_value|eval|fold[lr]|rnn|switch|in_t\w+_phase|update.*|moving_average_update"
)


def _is_pure(function):
    """Whether it only computes. A file must not get to read or write others, or to run code."""
    module, name = (getattr(function, key, "") or "" for key in ("__module__", "__name__"))
    is_refused = _IMPURE_NAMES.fullmatch(name) and name not in ("clip_by_value", "set_diag")
    return inspect.isfunction(function) and bool(_PURE_MODULES.fullmatch(module)) and not is_refused


@keras.saving.register_keras_serializable("tf_legacy")
class TFOp(keras.Operation):
    """A TensorFlow function that takes symbolic Keras tensors as well as real ones."""

    def __init__(self, function, name=None):
        super().__init__(name)
        self.function = function

    def call(self, *args, **kwargs):
        return self.function(*args, **kwargs)

    def compute_output_spec(self, *args, **kwargs):
        @tf.function(autograph=False)
        def trial():
            trial_args, trial_kwargs = keras.tree.map_structure(_stand_in, (args, kwargs))
            return self.call(*trial_args, **trial_kwargs)

        return tf.nest.map_structure(
            lambda t: keras.KerasTensor(t.shape, t.dtype.name, isinstance(t, tf.SparseTensor)),
            trial.get_concrete_function().structured_outputs,
        )

    def get_config(self):
        if not hasattr(self.function, "__name__"):
            return {"name": self.name, "function": self.function}
        return {"name": self.name, "function": [self.function.__module__, self.function.__name__]}

    @classmethod
    def from_config(cls, config):
        if isinstance(config["function"], dict):
            return cls(keras.saving.deserialize_keras_object(config["function"]), config["name"])
        module, name = config["function"]
        home = importlib.import_module(module) if _PURE_MODULES.fullmatch(module) else None
        function = getattr(home, name, None)
        if not _is_pure(function):
            raise ValueError(f"{module}.{name} is not one of TensorFlow's pure operations")
        return cls(function, config["name"])


def _stand_in(tensor):
    """A placeholder. Arithmetic on shapes is done again, so that known sizes stay known."""
    if not isinstance(tensor, keras.KerasTensor):
        return tensor
    node = _node_of(tensor)
    is_size = tensor.ndim <= 1 and None not in tensor.shape
    if is_size and not isinstance(node.operation, keras.layers.Layer):
        args, kwargs = node.arguments.fill_in({id(t): _stand_in(t) for t in node.input_tensors})
        return keras.tree.flatten(node.operation(*args, **kwargs))[tensor._keras_history[2]]
    if tensor.sparse:
        return tf.compat.v1.sparse_placeholder(tensor.dtype, tensor.shape)
    return tf.compat.v1.placeholder(tensor.dtype, tensor.shape)
