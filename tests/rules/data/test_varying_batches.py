"""Datasets that are batched, or given a batch size, only at times."""

from workspace import findings, fixed

HEAD = """\
import argparse, sys
import numpy as np
import tensorflow as tf
model = tf.keras.Sequential([tf.keras.Input((3,))])
rows = tf.data.Dataset.from_tensor_slices(np.ones((8, 3)))
"""


def test_a_size_that_may_be_none_falls_back_on_the_default():
    text = "size = 4 if sys.argv[1:] else None\nmodel.predict(rows, batch_size=size)\n"
    assert "rows.batch(size or 32)" in fixed(HEAD + text)


def test_an_entry_that_is_replaced_by_its_batches_is_not_reported():
    text = "data = {'a': rows}\ndata['a'] = data['a'].batch(2)\nmodel.predict(data['a'])\n"
    assert findings(HEAD + text) == []
