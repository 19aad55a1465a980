"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import importlib
import sys
import types

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class Lambda(keras.layers.Lambda):
    """Traces its function with the real dtypes, and gives a loaded `lambda` its globals back."""

    compute_output_spec = keras.Operation.compute_output_spec

    def get_config(self):
        names = getattr(self.function, "__globals__", {})
        imports = {k: v.__name__ for k, v in names.items() if isinstance(v, types.ModuleType)}
        read = {k: v for k, v in imports.items() if k in _names_read(self.function.__code__)}
        return {**super().get_config(), "module": names.get("__name__"), "imports": read}

    @classmethod
    def from_config(cls, config, custom_objects=None):
        config = dict(config)
        module, imports = sys.modules.get(config.pop("module")), config.pop("imports")
        layer = super().from_config(config, custom_objects)
        stored = layer.function
        # Keras has refused a stored lambda by now, unless the file is trusted.
        if getattr(stored, "__name__", None) == "<lambda>":
            names = {name: importlib.import_module(path) for name, path in imports.items()}
            names = {**(vars(module) if module else {}), **names, **(custom_objects or {})}
            layer.function = types.FunctionType(
                stored.__code__, names, None, stored.__defaults__, stored.__closure__
            )
        return layer


def _names_read(code):
    inner = (part for part in code.co_consts if isinstance(part, types.CodeType))
    return set(code.co_names).union(*map(_names_read, inner))
