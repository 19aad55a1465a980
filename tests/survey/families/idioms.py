"""What programs write round the API: subclasses, training loops and surgery on models.

`idioms.txt` has the programs. Each starts with `## api variation`, and ends in what it sees.
"""

import re
from pathlib import Path

from survey.probe import Probe

BISECTED = True
PROGRAMS = Path(__file__).with_suffix(".txt")
GIVEN = {
    "model": """model = keras.Sequential([
    keras.layers.Dense(3, input_shape=(4,), name="first"), keras.layers.Dense(2, name="last")
])
fill(model)""",
    "net": """inputs = keras.Input((4,), name="x")
net = keras.Model(inputs, keras.layers.Dense(2, name="last")(keras.layers.Dense(3, name="first")(inputs)))
fill(net)""",  # noqa: E501
    "x": "x = tf.constant(wave(3, 4))",
    "steps": "steps = tf.constant(wave(3, 5, 4))",
    "images": "images = tf.constant(wave(2, 6, 6, 3) * 99 + 99)",
    "w": "w = tf.Variable([1.0, 2.0])",
}
"""What a program gets if it uses the name without making it."""


def probes(release, file=PROGRAMS):
    text = file.read_text()
    for api, variation, program in re.findall(r"^## (\S+) (.*)\n((?:[^#\n].*\n)+)", text, re.M):
        # The others need eager execution.
        if release.is_graph and (
            api != "Model" or re.search(r"assign|_name|Tape|predict_step", program)
        ):
            continue
        *lines, last = program.splitlines()
        given = [code for name, code in GIVEN.items() if is_free(name, program)]
        body = "\n".join([*given, *lines, f'see("value", {last})'])
        body = re.sub(r"(?<![\w.])K\.", "keras.backend.", body)
        yield Probe(api, variation, re.sub(r"(?<![\w.])(?=layers\.)", "keras.", body))


def is_free(name, program):
    is_read = re.search(rf'(?<![\w."]){name}\b(?!=)', program)
    return is_read and not re.search(rf"^{name} =", program, re.M)
