"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from typing import Any

import keras


class _PassesMask:
    """Hands the mask on to the next layer. Keras 3 turns that off in these layers."""

    @property
    def supports_masking(self) -> bool:
        return True

    @supports_masking.setter
    def supports_masking(self, value: bool) -> None:
        pass


@keras.saving.register_keras_serializable("tf_legacy")
class LSTM(_PassesMask, keras.layers.LSTM):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class Bidirectional(_PassesMask, keras.layers.Bidirectional):
    pass


@keras.saving.register_keras_serializable("tf_legacy")
class TimeDistributed(_PassesMask, keras.layers.TimeDistributed):
    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask
