"""What Keras 3 makes of the configuration in a whole model's file that Keras 2 wrote.

Only what was seen to load with the old numbers passes, so a layer that nobody tried is reported.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

from codemods.sources.saved_models import SavedFile

STILL_LOADED = re.compile(
    r"InputLayer|Dense|Activation|(Gaussian)?Dropout|GaussianNoise|Flatten|Reshape|Permute"
    r"|RepeatVector|(Batch|Layer)Normalization|(Leaky|P)?ReLU|ELU|Softmax|Embedding|Rescaling"
    r"|Conv[123]D|Conv2DTranspose|(Separable|Depthwise)Conv2D|LSTM|GRU|SimpleRNN"
    r"|(UpSampling|ZeroPadding|Cropping|(Global)?(Max|Average)Pooling)[12]D|MaxPooling3D"
    r"|Add|Subtract|Multiply|Average|Maximum|Concatenate"
)
WITHOUT_GROUPS = ("Conv2DTranspose", "SeparableConv2D", "DepthwiseConv2D")


def faults(file: SavedFile, given: Collection[object], compiles: bool) -> Iterator[str]:
    """Each completes a sentence about the file. `given` are the names of custom objects."""
    model = file.architecture or {}
    config = model.get("config")
    layers = config.get("layers") if isinstance(config, dict) else None
    if not isinstance(layers, list) or not all(map(_is_object, layers)):
        yield "lists its layers in a way that Keras 3 refuses"
        return
    if not any(layer["class_name"] == "InputLayer" for layer in layers):
        yield "holds a model with no input layer, which Keras 3 builds with the wrong shapes"
    for layer in layers:
        if layer["class_name"] not in given and ">" not in layer["class_name"]:
            yield from _of_layer(layer["class_name"], layer["config"], file)
    for training in (c for c in file.configs if "optimizer_config" in c and compiles):
        if any("lr" in found["config"] for found in _objects(training["optimizer_config"])):
            yield "holds an optimizer with lr, which Keras 3 refuses"
        for loss in (found["class_name"] for found in _objects(training.get("loss"))):
            yield from [] if loss in given else [f"holds a {loss}, whose settings Keras 3 refuses"]


def _of_layer(kind: str, config: dict[str, Any], file: SavedFile) -> Iterator[str]:
    refused = [key for key in ("time_major", "groups") if key in config]
    if not STILL_LOADED.fullmatch(kind):
        yield f"holds a {kind}, which Keras 3 may refuse or load as something else"
    elif refused and (kind in WITHOUT_GROUPS or "time_major" in refused):
        yield f"holds a {kind} with {refused[0]}, which Keras 3 refuses"
    elif any("dtype" in found["config"] for found in _objects(list(config.values()))):
        yield "holds an initializer with a dtype, which Keras 3 refuses"
    elif "/" in str(config.get("name")):
        yield "holds a layer with / in its name, which Keras 3 refuses"
    elif config.get("mask_zero"):
        yield "holds a mask, which Keras 3 hands on in other ways"
    elif config.get("interpolation") == "bilinear" and str(file.keras_version).startswith(
        ("2.2.", "2.3.")
    ):
        yield "holds bilinear upsampling, which gives other numbers today"


def _is_object(value: Any) -> bool:
    is_named = isinstance(value, dict) and isinstance(value.get("class_name"), str)
    return is_named and isinstance(value.get("config"), dict)


def _objects(value: Any) -> list[dict[str, Any]]:
    """The value itself, or else those that it lists."""
    if _is_object(value):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return list(filter(_is_object, items))
