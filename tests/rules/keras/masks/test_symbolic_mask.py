from programs import pinned, subclass
from workspace import findings, fixed


def test_a_mask_that_is_computed_with_the_backend_is_traced():
    before = subclass("def compute_mask(self, x, mask=None):\n    return K.any(mask, -1)")
    assert "    @tf_legacy.traced_mask\n    def compute_mask" in fixed(pinned(before), "--unsafe")


def test_a_mask_that_is_passed_on_is_left():
    body = subclass(
        "def compute_mask(self, x, mask=None):\n    return mask if K.int_shape(x) else None"
    )
    assert findings(pinned(body)) == []
