"""Layers that treat masks as they did in Keras 2."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf


def traced_mask(compute_mask: Callable[..., Any]) -> Callable[..., Any]:
    """Lets `compute_mask` use TensorFlow's ops, which refuse the tensors that wire a model."""

    @functools.wraps(compute_mask)
    def traced(layer: Any, *args: Any, **kwargs: Any) -> Any:
        given = keras.tree.flatten([args, kwargs])
        if not any(isinstance(tensor, keras.KerasTensor) for tensor in given):
            return compute_mask(layer, *args, **kwargs)
        operation = keras.Operation()
        operation.call = functools.partial(compute_mask, layer)
        return operation.compute_output_spec(*args, **kwargs)

    return traced


class _PassesMask:
    """Hands the mask on to the next layer. Keras 3 turns that off in these layers."""

    @property
    def supports_masking(self) -> bool:
        return True

    @supports_masking.setter
    def supports_masking(self, value: bool) -> None:
        pass


class _MaskedRecurrence(_PassesMask):
    """Also heeds the mask when given an initial state, which Keras 3 does not."""

    def call(
        self, sequences: Any, initial_state: Any = None, mask: Any = None, training: bool = False
    ) -> Any:
        if mask is None:
            mask = getattr(sequences, "_keras_mask", None)
        options = {"initial_state": initial_state, "mask": mask, "training": training}
        return super().call(sequences, **options)  # type: ignore[misc]


class _JoinsMasks:
    """Merges masked steps like any other, and masks a step that any input masks."""

    def call(self, inputs: Any) -> Any:
        return super().call([tf.identity(x) for x in inputs])  # type: ignore[misc]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        masks = [one for one in mask or [] if one is not None]
        return functools.reduce(keras.ops.logical_and, masks) if masks else None


@keras.saving.register_keras_serializable("tf_legacy")
class RNN(_MaskedRecurrence, keras.layers.RNN):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class SimpleRNN(_MaskedRecurrence, keras.layers.SimpleRNN):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class LSTM(_MaskedRecurrence, keras.layers.LSTM):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class GRU(_MaskedRecurrence, keras.layers.GRU):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class ConvLSTM2D(_MaskedRecurrence, keras.layers.ConvLSTM2D):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Bidirectional(_MaskedRecurrence, keras.layers.Bidirectional):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class StandaloneBidirectional(Bidirectional):
    """At a masked step it repeats its last output, as in Keras 2.2. Today's gives zeros."""

    def build(self, sequences_shape: Any, initial_state_shape: Any = None) -> None:
        self.forward_layer.zero_output_for_mask = self.backward_layer.zero_output_for_mask = False
        super().build(sequences_shape, initial_state_shape)


@keras.saving.register_keras_serializable("tf_legacy")
class TimeDistributed(_PassesMask, keras.layers.TimeDistributed):
    """Runs the layer once, on all the steps as one batch. Today's runs it step by step."""

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        def folded(tensor: Any) -> Any:
            return keras.ops.reshape(tensor, (-1, *keras.ops.shape(tensor)[2:]))

        if getattr(self.layer, "stateful", False):
            return super().call(inputs, training, mask)
        accepted = inspect.signature(self.layer.call).parameters
        options = {"training": training} if "training" in accepted else {}
        if mask is not None and len(mask.shape) > 2 and "mask" in accepted:
            options["mask"] = folded(mask)
        outputs = self.layer(folded(inputs), **options)
        steps = keras.ops.shape(inputs)[1]
        return keras.ops.reshape(outputs, (-1, steps, *keras.ops.shape(outputs)[1:]))

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if isinstance(self.layer, keras.layers.Embedding | keras.layers.Masking):
            return self.layer.compute_mask(inputs, mask)
        if (
            mask is None
            or len(mask.shape) == 2
            or self.layer.compute_mask(inputs, mask) is not None
        ):
            return mask
        # The layer has used up the inner mask. A step counts if any part of it did.
        return keras.ops.any(mask, axis=tuple(range(2, len(mask.shape))))


@keras.saving.register_keras_serializable("tf_legacy")
class MaskedTimeDistributed(TimeDistributed):
    """Also tells the layer which steps are padding, so that its statistics leave them out."""

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if mask is None or len(mask.shape) > 2:
            return super().call(inputs, training, mask)
        _, steps, *sizes = keras.ops.shape(inputs)
        rows, kept = keras.ops.reshape(inputs, (-1, *sizes)), keras.ops.reshape(mask, (-1,))
        outputs = self.layer(rows, training=training, mask=kept)
        return keras.ops.reshape(outputs, (-1, steps, *keras.ops.shape(outputs)[1:]))


@keras.saving.register_keras_serializable("tf_legacy")
class MultiHeadAttention(keras.layers.MultiHeadAttention):
    """Leaves its inputs their masks. Today's takes them off, for every later use too."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given = keras.tree.flatten([args, kwargs])
        masks = [(x, mask) for x in given if (mask := getattr(x, "_keras_mask", None)) is not None]
        outputs = super().__call__(*args, **kwargs)
        for tensor, mask in masks:
            tensor._keras_mask = mask
        return outputs


@keras.saving.register_keras_serializable("tf_legacy")
class MaskedMetric(keras.metrics.Metric):
    """Gives a metric the mask of the predictions as its weights, as `fit` did."""

    def __init__(self, metric: Any) -> None:
        metric = keras.metrics.get(metric)
        super().__init__(name=metric.name)
        self.metric = metric

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        if (mask := getattr(y_pred, "_keras_mask", None)) is not None:
            kept = tf.cast(mask, self.dtype)
            sample_weight = (
                kept if sample_weight is None else kept * tf.cast(sample_weight, self.dtype)
            )
        self.metric.update_state(y_true, y_pred, sample_weight=sample_weight)

    def result(self) -> Any:
        return self.metric.result()

    def reset_state(self) -> None:
        self.metric.reset_state()

    def get_config(self) -> dict[str, Any]:
        return {"metric": keras.metrics.serialize(self.metric)}


@keras.saving.register_keras_serializable("tf_legacy")
class Add(_JoinsMasks, keras.layers.Add):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Subtract(_JoinsMasks, keras.layers.Subtract):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Multiply(_JoinsMasks, keras.layers.Multiply):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Average(_JoinsMasks, keras.layers.Average):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Maximum(_JoinsMasks, keras.layers.Maximum):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Minimum(_JoinsMasks, keras.layers.Minimum):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Concatenate(_JoinsMasks, keras.layers.Concatenate):
    pass
