"""Code that `fix` copies into a project where today's API has nothing equivalent.

tfmod reads these files as text and never imports them. They share one namespace in the copy, so
each top-level name is unique, and is imported from another file by its full name.
"""

import re

MODULE_NAME = "tf_legacy"
MODULE_NAMES = re.compile(rf"{MODULE_NAME}(_\d+)?")
"""A copy gets a number where the project has a module of its own by that name."""
OLDEST_KERAS = "3.16"
"""The oldest Keras that the code here is proved on. `keras_version.py` refuses older ones."""
HEADER = '"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""'
