"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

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


class _MaskedRecurrence(_PassesMask):
    """Also heeds the mask when given an initial state, which Keras 3 does not."""

    def call(self, sequences, initial_state=None, mask=None, training=False):
        if mask is None:
            mask = getattr(sequences, "_keras_mask", None)
        options = {"initial_state": initial_state, "mask": mask, "training": training}
        return super().call(sequences, **options)


@keras.saving.register_keras_serializable("tf_legacy")
class GRU(_MaskedRecurrence, keras.layers.GRU):
    pass
