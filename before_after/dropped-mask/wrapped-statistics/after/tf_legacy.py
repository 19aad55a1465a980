"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import inspect

import keras


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


class _PassesMask:
    """Hands the mask on to the next layer. Keras 3 turns that off in these layers."""

    @property
    def supports_masking(self):
        return True

    @supports_masking.setter
    def supports_masking(self, value):
        pass


@keras.saving.register_keras_serializable("tf_legacy")
class TimeDistributed(_PassesMask, keras.layers.TimeDistributed):
    """Runs the layer once, on all the steps as one batch. Today's runs it step by step."""

    def call(self, inputs, training=None, mask=None):
        def folded(tensor):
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

    def compute_mask(self, inputs, mask=None):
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

    def call(self, inputs, training=None, mask=None):
        if mask is None or len(mask.shape) > 2:
            return super().call(inputs, training, mask)
        _, steps, *sizes = keras.ops.shape(inputs)
        rows, kept = keras.ops.reshape(inputs, (-1, *sizes)), keras.ops.reshape(mask, (-1,))
        outputs = self.layer(rows, training=training, mask=kept)
        return keras.ops.reshape(outputs, (-1, steps, *keras.ops.shape(outputs)[1:]))
