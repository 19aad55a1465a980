"""The preprocessing of each application, on images of several kinds."""

from survey.generating import table
from survey.probe import Probe

IMAGES = table("""
    batch: wave(2, 3, 3, 3) * 99 + 99
    single: wave(3, 3, 3) * 99 + 99
    uint8: indices(255, 2, 3, 3, 3).astype("uint8")
    float64: indices(255, 2, 3, 3, 3).astype("float64")
    tensor: tf.constant(wave(2, 3, 3, 3) * 99 + 99)
    int-tensor: tf.constant(indices(255, 2, 3, 3, 3).astype("uint8"))
""")


def probes(release):
    owner = f"{release.package}.applications"
    for module in release.snapshot.members(owner):
        if not release.snapshot.get(f"{owner}.{module}.preprocess_input"):
            continue
        api = f"applications.{module}.preprocess_input"
        options = ['data_format="channels_first"']
        options += ['mode="tf"', 'mode="torch"'] if module in ("imagenet_utils", "vgg16") else []
        for kind, option in [(kind, "") for kind in IMAGES] + [("batch", o) for o in options]:
            body = f"""
                images = {IMAGES[kind][0]}
                see("value", keras.{api}({", ".join(filter(None, ["images", option]))}))
                see("given", images)
            """
            yield Probe(api, f"({option}) on {kind}", body)
        body = f"""
            inputs = keras.Input((3, 3, 3))
            model = keras.Model(inputs, keras.layers.ReLU()(keras.{api}(inputs)))
            see("", behaviour(model, {IMAGES["batch"][0]}))
        """
        yield Probe(api, "in a model", body)
