"""Keys of the logs are found however they are put together, and wherever the logs go."""

import pytest
from workspace import findings, fixed

HEAD = """\
import os
from pathlib import Path
from tensorflow import keras
model = keras.Sequential([keras.layers.Dense(1)])
"""
COMPILED = HEAD + "model.compile('sgd', 'mse', metrics=['accuracy'])\n"
TF1, TF2 = ("--from", "1.15"), ("--from", "2.4")


@pytest.mark.parametrize(
    "path",
    [
        "prefix + '-{val_acc:.2f}.keras'",
        "os.path.join(folder, '{val_acc:.2f}.keras')",
        "f'{folder}/{{val_acc:.2f}}.keras'",
        "'{}/{{val_acc:.2f}}.keras'.format(folder)",
        "'%s/{val_acc:.2f}.keras' % folder",
        "str(Path(folder) / '{val_acc}.keras')",
    ],
)
def test_a_template_that_is_put_together_reads_its_fields(path):
    program = f"{COMPILED}keras.callbacks.ModelCheckpoint({path})\n"
    assert "metrics=['acc']" in fixed(program, *TF1)


@pytest.mark.parametrize("path", ["f'{lr}.keras'", "'{lr}.keras'.format(lr=1)"])
def test_a_field_that_the_program_fills_in_is_no_key(path):
    assert findings(f"{HEAD}keras.callbacks.ModelCheckpoint({path})\n", *TF2) == []


def test_a_key_that_is_put_together_is_read():
    program = COMPILED + "name = 'acc'\nmodel.fit(x).history[f'val_{name}']\n"
    assert "metrics=['acc']" in fixed(program, *TF1)


def test_the_history_is_followed_into_a_file_that_never_names_it():
    files = {
        "main.py": COMPILED + "from plots import draw\ndraw(model.fit(x).history)\n",
        "plots.py": "def draw(curves):\n    print(curves['acc'])\n",
    }
    assert "metrics=['acc']" in fixed(files, *TF1)


@pytest.mark.parametrize(
    ("program", "grade"),
    [
        ("KEY = 'lr'\nmodel.fit(x).history[KEY]", "safe"),
        ("for key in ['loss', 'lr']:\n    model.fit(x).history[key]", "safe"),
        ("KEY = 'lr'\nmodel.fit(x).history[KEY]\nconfig[KEY]", "unsafe"),
        ("keras.callbacks.ModelCheckpoint(f'{folder}/{{lr}}.keras')", None),
    ],
)
def test_a_string_is_changed_safely_only_if_it_serves_nothing_else(program, grade):
    assert findings(HEAD + program, *TF2) == [("history-key", grade)]


@pytest.mark.parametrize(
    ("other_use", "grade"),
    [("", "safe"), ("names.append('mse')", "safe"), ("cross_validate(scoring=names)", "unsafe")],
)
def test_a_list_of_metrics_may_serve_something_else(other_use, grade):
    compiled = f"names = ['accuracy']\n{other_use}\nmodel.compile('sgd', 'mse', metrics=names)\n"
    program = HEAD + compiled + "model.fit(x).history['acc']\n"
    assert findings(program, *TF1) == [("history-key", grade)]


def test_a_key_that_a_callback_adds_by_keyword_is_there():
    hook = "keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: logs.update(lr=1))"
    assert findings(f"{HEAD}model.fit(x, callbacks=[{hook}]).history['lr']\n", *TF2) == []


def test_a_comment_does_not_name_a_layer():
    program = HEAD + "model.fit(x).history['output_1_loss']  # of output_1\n"
    assert findings(program, *TF2) == [("history-key", None)]
