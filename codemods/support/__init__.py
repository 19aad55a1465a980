"""Code that `fix` copies into a project where today's API has nothing equivalent.

tfmod reads these files as text and never imports them. They share one namespace in the copy, so
each top-level name is unique, and is imported from its sibling with `from codemods.support.x`.
"""

MODULE_NAME = "tf_legacy"
HEADER = '"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""'


def is_support_module(text: str) -> bool:
    return text.startswith(HEADER)
