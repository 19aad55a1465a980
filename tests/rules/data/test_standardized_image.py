from programs import EAGER, TF1_PIN
from workspace import findings, source


def test_a_standardized_image_of_integers_is_reported():
    text = "tf.image.per_image_standardization(tf.io.decode_png(x)[::2])"
    assert ("standardized-image", None) in findings(
        {"main.py": EAGER + source(text), "requirements.txt": TF1_PIN}
    )
