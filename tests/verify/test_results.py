"""Which numbers count as a program's results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codemods.verify.measures import Tolerance
from codemods.verify.probe.figures import figures
from codemods.verify.probe.trace import Trace
from codemods.verify.results import Results, compare_results
from codemods.verify.saved import note_saved


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Epoch 3/10, loss: 0.25, acc=.5", {"epoch": [3, 10], "loss": [0.25], "acc": [0.5]}),
        ("{'val_loss': [np.float32(1e-05), -2.0]}", {"val_loss": [1e-5, -2]}),
        ("sum tf.Tensor([1. 2.], dtype=float32) ok True", {"sum": [1, 2], "ok": [1]}),
        ("2021-03-04 05:06:07,890 loss 1.5 (12.3 s, 80 examples/sec)", {"loss": [1.5]}),
        ("Thu Mar  4 05:06:07 2021 time taken for it: 4.2, loss 2", {"loss": [2]}),
        ("saved runs/7/model-03.h5 with 2.15.1 on dense_1 at 0x7f3a, 12 MB", {}),
    ],
)
def test_times_sizes_and_paths_are_left_out(text, expected):
    assert {label: list(found[0]) for label, found in figures(text).items()} == expected


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=5))
def test_a_printed_list_is_read_back(numbers):
    assert list(figures(f"loss {numbers}")["loss"][0]) == numbers


@given(st.text())
def test_any_text_can_be_read(text):
    assert all(found.shape[0] == 2 for found in figures(text).values())


@pytest.mark.parametrize(
    ("name", "old", "new", "detail"),
    [
        ("a.csv", "id,acc\r\n1,0.50\r\n", "\ufeffaccuracy;id\n0.5;1\n", None),
        ("a.csv", "epoch,score\n1,0.5\n2,0.6\n", "epoch,score\n1,0.5\n", "2 numbers became 1"),
        ("a.tsv", "1000\t0.5\n", "1000\t0.4\n", "0.5 became 0.4"),
        ("a.txt", "loss 0.1234", "loss 0.1235", None),
        ("a.json", '{"right": 5000}', '{"right": 5001}', "5000 became 5001"),
        ("a.npy", np.arange(3.0), np.arange(3.0)[::-1], "0 became 2"),
    ],
)
def test_saved_files_are_compared_by_their_numbers(tmp_path, name, old, new, detail):
    sides = []
    for side, content in (("old", old), ("new", new)):
        (folder := tmp_path / side).mkdir()
        path = folder / name
        path.write_bytes(content.encode()) if isinstance(content, str) else np.save(path, content)
        note_saved(folder, {}, trace := Trace(str(folder)))
        sides.append(Results(trace, str))
    found = compare_results(*sides, lambda: sides[1].trace, Tolerance(), is_stopped=False)
    measures = [measure for measure in found if not isinstance(measure, str)]
    assert measures
    assert next((measure.detail for measure in measures if measure.fails), None) == detail
