import pytest
from programs import IMPORTS
from workspace import findings

HEAD = f"import numpy as np\n{IMPORTS}model = keras.Model()\n"


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("data = [np.ones(3), tf.ones(3)]\nif edges:\n    data.append(np.ones(3))", 1),
        ("data = []\ndata.append(np.ones(3)) if plain else data.append(tf.ones(3))", 0),
    ],
)
def test_a_list_that_grows_is_judged_by_what_it_always_holds(listed, expected):
    found = findings(f"{HEAD}{listed}\nmodel(data)", "--from", "2.4")
    assert found == [("mixed-inputs", "safe")] * expected
