"""The smallest network of each kind among the applications. Nothing is downloaded."""

from survey.probe import Probe

ON_OLDER = r"MobileNet |MobileNetV2|VGG16|ResNet50 |InceptionV3|Xception|EfficientNetB0"
COSTLY = True
NAMES = """
    ConvNeXtTiny DenseNet121 EfficientNetB0 EfficientNetV2B0 InceptionResNetV2 InceptionV3 MobileNet
    MobileNetV2 MobileNetV3Small NASNetMobile ResNet50 ResNet50V2 VGG16 Xception
"""


def probes(release):
    for name in NAMES.split():
        if release.snapshot.get(f"{release.package}.applications.{name}"):
            body = f"""
                model = keras.applications.{name}(
                    weights=None, include_top=False, input_shape=(75, 75, 3)
                )
                see("name", model.name)
                see("layers", [layer.name for layer in model.layers[1:] if layer.weights])
                see("count", len(model.layers))
                see("weights", [weight.shape for weight in model.weights])
                see("output", model.output_shape)
            """
            yield Probe(f"applications.{name}", "()", body)
