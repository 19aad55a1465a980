"""The image operations of TensorFlow Addons. Each takes one image, grey or not, or a batch."""

from typing import Any

import tensorflow as tf


def as_image_batch(images: Any) -> tuple[Any, Any]:
    """The images with four axes, and a function that gives a result the axes that they had."""
    images = tf.convert_to_tensor(images)
    if images.shape.rank is not None:
        added = {2: [0, 3], 3: [0], 4: []}[images.shape.rank]
        for axis in added:
            images = tf.expand_dims(images, axis)
        return images, lambda result: tf.squeeze(result, added) if added else result
    before, after = (tf.cast(tf.rank(images) < rank, tf.int32) for rank in (4, 3))
    shape = tf.concat(
        [tf.ones([before], tf.int32), tf.shape(images), tf.ones([after], tf.int32)], 0
    )
    batch = tf.ensure_shape(tf.reshape(images, shape), [None] * 4)
    return batch, lambda result: tf.reshape(result, tf.shape(result)[before : 4 - after])


def transform_images(
    images: Any,
    transforms: Any,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    output_shape: Any = None,
    name: str | None = None,
    fill_value: Any = 0.0,
) -> Any:
    batch, restored = as_image_batch(images)
    size = tf.shape(batch)[1:3] if output_shape is None else output_shape
    result = tf.raw_ops.ImageProjectiveTransformV3(
        images=batch,
        transforms=tf.reshape(tf.cast(transforms, tf.float32), [-1, 8]),
        output_shape=size,
        fill_value=tf.cast(fill_value, tf.float32),
        interpolation=interpolation.upper(),
        fill_mode=fill_mode.upper(),
        name=name,
    )
    return restored(tf.ensure_shape(result, batch.shape) if output_shape is None else result)


def rotate_images(
    images: Any,
    angles: Any,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    name: str | None = None,
    fill_value: Any = 0.0,
) -> Any:
    """Anticlockwise about the centre, by radians."""
    last = tf.cast(tf.shape(as_image_batch(images)[0]) - 1, tf.float32)
    angles = tf.cast(angles, tf.float32)
    cos, sin, zero = tf.cos(angles), tf.sin(angles), tf.zeros_like(angles)
    x = (last[2] - (cos * last[2] - sin * last[1])) / 2
    y = (last[1] - (sin * last[2] + cos * last[1])) / 2
    transforms = tf.stack([cos, -sin, x, sin, cos, y, zero, zero], axis=-1)
    return transform_images(images, transforms, interpolation, fill_mode, None, name, fill_value)


def translate_images(
    images: Any,
    translations: Any,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    name: str | None = None,
    fill_value: Any = 0.0,
) -> Any:
    """By `[dx, dy]` pixels."""
    x, y = tf.unstack(tf.reshape(tf.cast(translations, tf.float32), [-1, 2]), axis=1)
    one, zero = tf.ones_like(x), tf.zeros_like(x)
    transforms = tf.stack([one, zero, -x, zero, one, -y, zero, zero], axis=1)
    return transform_images(images, transforms, interpolation, fill_mode, None, name, fill_value)


def for_both_axes(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def filter_images(image: Any, kernel: Any, padding: str, fill: Any, divisor: int = 1) -> Any:
    batch, restored = as_image_batch(image)
    pixels = batch if batch.dtype.is_floating else tf.cast(batch, tf.float32)
    margins = [[(size - 1) // 2, size // 2] for size in (1, *kernel.shape, 1)]
    padded = tf.pad(pixels, margins, padding.upper(), tf.cast(fill, pixels.dtype))
    channels = batch.shape[3] or tf.shape(batch)[3]
    kernels = tf.tile(tf.cast(kernel, pixels.dtype)[..., None, None], [1, 1, channels, 1])
    result = tf.nn.depthwise_conv2d(padded, kernels, [1, 1, 1, 1], "VALID") / divisor
    return restored(tf.cast(result, batch.dtype))


def mean_filter2d(
    image: Any,
    filter_shape: Any = (3, 3),
    padding: str = "REFLECT",
    constant_values: Any = 0,
    name: str | None = None,
) -> Any:
    height, width = for_both_axes(filter_shape)
    return filter_images(image, tf.ones([height, width]), padding, constant_values, height * width)


def gaussian_filter2d(
    image: Any,
    filter_shape: Any = (3, 3),
    sigma: Any = 1.0,
    padding: str = "REFLECT",
    constant_values: Any = 0,
    name: str | None = None,
) -> Any:
    rows, columns = (
        tf.nn.softmax([-((i - (size - 1) // 2) ** 2) / (2.0 * spread**2) for i in range(size)])
        for size, spread in zip(for_both_axes(filter_shape), for_both_axes(sigma), strict=True)
    )
    return filter_images(image, rows[:, None] * columns, padding, constant_values)
