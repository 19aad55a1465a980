"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import keras
import tensorflow as tf


_OLDEST_KERAS = (3, 16)
if tuple(map(int, keras.__version__.split(".")[:2])) < _OLDEST_KERAS:
    raise ImportError(f"tf_legacy needs Keras 3.16 or later, not {keras.__version__}; upgrade it")


@keras.saving.register_keras_serializable("tf_legacy")
class RandomFlip(keras.layers.RandomFlip):
    """Draws the two flips apart. Today's makes both or neither."""

    def transform_images(self, images, transformation, training=True):
        flipped = super().transform_images(images, transformation, training)
        if not training or self.mode != "horizontal_and_vertical":
            return flipped
        again = self.get_random_transformation(images)["flips"]
        width = -2 if self.data_format == "channels_last" else -1
        return tf.where(again, tf.reverse(flipped, [width]), flipped)


@keras.saving.register_keras_serializable("tf_legacy")
class RandomCrop(keras.layers.RandomCrop):
    """Gives images of its size outside training too, and crops one that fits on one side."""

    def call(self, data, training=True):
        images, size = tf.cast(data, self.compute_dtype), (self.height, self.width)
        spare = tf.shape(images)[-3:-1] - size

        def cropped():
            shares = keras.random.uniform([2], dtype="float32", seed=self.generator)
            top, left = tf.unstack(tf.cast(shares * tf.cast(spare + 1, "float32"), "int32"))
            return tf.image.crop_to_bounding_box(images, top, left, *size)

        def resized():
            return tf.cast(self.fitted(images), images.dtype)

        return tf.cond(tf.reduce_all(spare >= 0), cropped, resized) if training else resized()

    def fitted(self, images):
        return keras.ops.image.resize(images, (self.height, self.width), crop_to_aspect_ratio=True)
