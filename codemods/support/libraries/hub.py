"""TensorFlow Hub's `KerasLayer` as a layer of Keras 3."""

import hashlib
import inspect
import os
import tempfile
import urllib.parse
from typing import Any

import keras
import tensorflow as tf


def hub_folder(handle: Any) -> Any:
    """Where a model lies. An address is looked for in Hub's own cache, and else downloaded."""
    if not str(handle).startswith(("http://", "https://")):
        return os.fspath(handle)
    name = hashlib.sha1(handle.encode()).hexdigest()
    usual = os.path.join(tempfile.gettempdir(), "tfhub_modules")
    cached = os.path.join(os.environ.get("TFHUB_CACHE_DIR") or usual, name)
    if tf.io.gfile.isdir(cached):
        return cached
    parts = urllib.parse.urlparse(handle)
    query = f"{parts.query}&tf-hub-format=compressed".lstrip("&")
    origin = parts._replace(query=query).geturl()
    return keras.utils.get_file(f"{name}.tar", origin, cache_subdir="hub", extract=True)


@keras.saving.register_keras_serializable("tf_legacy")
class HubLayer(keras.layers.Layer):
    """A SavedModel, with its weights and their penalties. Frozen, it never runs as in training."""

    def __init__(
        self,
        handle: Any,
        trainable: bool = False,
        arguments: Any = None,
        *,
        tags: Any = None,
        signature: str | None = None,
        signature_outputs_as_dict: bool | None = None,
        output_key: str | None = None,
        output_shape: Any = None,
        load_options: Any = None,
        **kwargs: Any,
    ) -> None:
        if kwargs.get("dtype") in (tf.string, tf.int32, tf.int64):
            # From a shape, Sequential would make an input of floats.
            kwargs = {**kwargs, "dtype": tf.as_dtype(kwargs["dtype"]).name, "input_shape": None}
        super().__init__(**kwargs)
        options = {"handle": handle, "tags": tags and list(tags), "arguments": arguments or {}}
        options.update(signature=signature, signature_outputs_as_dict=signature_outputs_as_dict)
        options.update(output_key=output_key, output_shape=output_shape)
        self.__dict__["options"] = options  # Keras would turn its containers into others.
        module = handle
        if not callable(handle):
            folder = hub_folder(handle)
            if tf.io.gfile.exists(os.path.join(folder, "tfhub_module.pb")):
                tags, signature = tags or [], signature or "default"
                output_key = None if signature_outputs_as_dict else output_key or "default"
            module = tf.saved_model.load(folder, tags, load_options)
        self.resolved_object, self.signature, self.output_key = module, signature, output_key
        trained = list(getattr(module, "trainable_variables", []))
        trained_ids = set(map(id, trained))
        others = [v for v in getattr(module, "variables", []) if id(v) not in trained_ids]
        self.module_weights = [
            keras.Variable(
                v,
                dtype=v.dtype.name,
                trainable=id(v) in trained_ids,
                autocast=False,
                name=v.name.partition(":")[0].replace("/", "_"),
            )
            for v in trained + others
        ]
        if trained and (penalties := getattr(module, "regularization_losses", None)):
            # As a weight's penalty they count once, and only while the layer is trainable.
            self.module_weights[0].regularizer = PenaltiesOf(penalties)
        self.trainable, self.built = trainable, True

    def call(self, inputs: Any, training: Any = None) -> Any:
        module, options = self.resolved_object, dict(self.options["arguments"])
        if self.signature:
            named = {**options, **inputs} if isinstance(inputs, dict) else options
            given = [] if isinstance(inputs, dict) else [inputs]
            outputs = module.signatures[self.signature](*given, **named)
        else:
            parameters = inspect.getfullargspec(module.__call__)
            if "training" in parameters.args + parameters.kwonlyargs:
                options["training"] = bool(self.trainable and training)
            outputs = module(inputs, **options)
        outputs = outputs[self.output_key] if self.output_key else outputs
        if self.options["output_shape"] and tf.is_tensor(outputs):
            outputs.set_shape([None, *self.options["output_shape"]])
        return outputs

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self.options}


class PenaltiesOf(keras.regularizers.Regularizer):
    def __init__(self, penalties: Any) -> None:
        self.penalties = penalties

    def __call__(self, weight: Any) -> Any:
        return tf.add_n([penalty() for penalty in self.penalties])
