from programs import WITH_LAYERS
from workspace import findings


def test_a_kernel_that_is_no_property_may_be_set():
    lines = "class C(keras.layers.Conv2DTranspose):\n    def build(self, s): self.kernel = k"
    assert findings(WITH_LAYERS + lines) == []


def test_a_kernel_that_is_set_from_outside_is_reported():
    assert findings(WITH_LAYERS + "keras.layers.Dense(1).kernel = w") == [("kernel-property", None)]
