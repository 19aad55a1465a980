import pytest
from workspace import findings

HEAD = "from tensorflow.keras.preprocessing.image import ImageDataGenerator\n"


@pytest.mark.parametrize(
    ("arguments", "era", "is_found"),
    [
        ("width_shift_range=0.1", "2.8", True),
        ("**dict(zoom_range=[0.5, 1])", "1.15", True),
        ("width_shift_range=0.1", "2.9", False),
        ("rescale=1 / 255, horizontal_flip=True, rotation_range=0", "2.4", False),
    ],
)
def test_only_warps_from_before_the_exchange_are_found(arguments, era, is_found):
    program = f"{HEAD}ImageDataGenerator({arguments})"
    found = findings(program, "--select", "image-augmentation", "--from", era)
    assert found == [("image-augmentation", "safe")] * is_found
