"""Image augmentation as Keras 2 had it."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf


@keras.saving.register_keras_serializable("tf_legacy")
class RandomFlip(keras.layers.RandomFlip):
    """Draws the two flips apart. Today's makes both or neither."""

    def transform_images(self, images: Any, transformation: Any, training: Any = True) -> Any:
        flipped = super().transform_images(images, transformation, training)
        if not training or self.mode != "horizontal_and_vertical":
            return flipped
        again = self.get_random_transformation(images)["flips"]
        width = -2 if self.data_format == "channels_last" else -1
        return tf.where(again, tf.reverse(flipped, [width]), flipped)


@keras.saving.register_keras_serializable("tf_legacy")
class RandomCrop(keras.layers.RandomCrop):
    """Gives images of its size outside training too, and crops one that fits on one side."""

    def call(self, data: Any, training: Any = True) -> Any:
        images, size = tf.cast(data, self.compute_dtype), (self.height, self.width)
        spare = tf.shape(images)[-3:-1] - size

        def cropped() -> Any:
            shares = keras.random.uniform([2], dtype="float32", seed=self.generator)
            top, left = tf.unstack(tf.cast(shares * tf.cast(spare + 1, "float32"), "int32"))
            return tf.image.crop_to_bounding_box(images, top, left, *size)

        def resized() -> Any:
            return tf.cast(self.fitted(images), images.dtype)

        return tf.cond(tf.reduce_all(spare >= 0), cropped, resized) if training else resized()

    def fitted(self, images: Any) -> Any:
        return keras.ops.image.resize(images, (self.height, self.width), crop_to_aspect_ratio=True)


@keras.saving.register_keras_serializable("tf_legacy")
class EarlyRandomCrop(RandomCrop):
    """Outside training it resizes before it crops, as up to TensorFlow 2.6."""

    def fitted(self, images: Any) -> Any:
        height, width = tf.unstack(tf.shape(images)[-3:-1])
        covering = self.width * height // width, self.height * width // height
        images = tf.image.resize(images, tf.maximum(covering, (self.height, self.width)))
        return tf.image.resize_with_crop_or_pad(images, self.height, self.width)


class Keras2ImageDataGenerator(tf.keras.preprocessing.image.ImageDataGenerator):
    """Warps as before TensorFlow 2.9, which exchanged the axes and moved the centre."""

    def apply_transform(self, x: Any, transform_parameters: dict[str, Any]) -> Any:
        rest = dict(transform_parameters)
        turn, slant = np.deg2rad([rest.pop("theta", 0), rest.pop("shear", 0)])
        shift, zoom = [rest.pop("tx", 0), rest.pop("ty", 0)], [rest.pop("zx", 1), rest.pop("zy", 1)]
        if turn or slant or shift != [0, 0] or zoom != [1, 1]:
            from scipy import ndimage  # type: ignore[import-untyped]

            rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
            matrix = rotation @ [[1, -np.sin(slant)], [0, np.cos(slant)]] @ np.diag(zoom)
            planes = np.moveaxis(x, self.channel_axis - 1, 0)
            centre = np.array(planes.shape[1:]) / 2 + 0.5
            offset = centre + rotation @ shift - matrix @ centre
            edges = {"order": self.interpolation_order, "mode": self.fill_mode, "cval": self.cval}
            warped = [ndimage.affine_transform(p, matrix, offset, **edges) for p in planes]
            x = np.stack(warped, self.channel_axis - 1)
        return super().apply_transform(x, rest)
