"""The image functions of `scipy.misc`. They stretch all but bytes to the range from 0 to 255."""

from typing import Any

import numpy as np
from PIL import Image

RESAMPLING = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> Any:
    if data.dtype == np.uint8:
        return data
    cmin, cmax = data.min() if cmin is None else cmin, data.max() if cmax is None else cmax
    stretched = (data - cmin) * ((high - low) / float(cmax - cmin or 1)) + low
    return (stretched.clip(low, high) + 0.5).astype(np.uint8)


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    *,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Any:
    data = np.asarray(arr)
    if data.ndim == 2 and mode == "F":
        return Image.fromarray(data.astype(np.float32))
    if data.ndim == 3:
        if channel_axis is None:
            channel_axis = data.shape.index(3 if 3 in data.shape else 4)
        data = np.moveaxis(data, channel_axis, -1)
    modes = {(): ("L", "P"), (3,): ("RGB", "YCbCr"), (4,): ("RGBA", "CMYK")}.get(data.shape[2:], ())
    if not modes or mode not in (None, *modes):
        raise ValueError(f"an array of shape {data.shape} is no image of mode {mode}")
    pixels, size = bytescale(data, cmin, cmax, high, low).tobytes(), data.shape[1::-1]
    if mode == "P":
        return Image.frombytes("L", size, pixels).convert("P")
    return Image.frombytes(mode or modes[0], size, pixels)


def fromimage(im: Any, flatten: bool = False, mode: str | None = None) -> Any:
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    if mode not in (None, im.mode):
        im = im.convert(mode)
    return np.array(im.convert("F") if flatten else im.convert("L") if im.mode == "1" else im)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> Any:
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> Any:
    """The size is a height and a width, a percentage if an integer, or else a factor."""
    image = toimage(arr, mode=mode)
    if np.ndim(size) == 0:
        factor = size / 100 if isinstance(size, int | np.integer) else size
        size = image.height * factor, image.width * factor
    return fromimage(image.resize((int(size[1]), int(size[0])), RESAMPLING[interp]))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> Any:
    return fromimage(toimage(arr).rotate(angle, RESAMPLING[interp]))
