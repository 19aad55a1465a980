"""Keeps what one run downloaded for the next, and nothing else that it wrote.

A checkpoint that outlived the old side would be resumed by the new one.
"""

import os
import tempfile

from codemods.verify.isolation.trees import has_no_links, remove_tree

IN_HOME = (
    ".cache",
    ".keras",
    "gensim-data",
    "nltk_data",
    "scikit_learn_data",
    "tensorflow_datasets",
)
VARIABLES = (
    "HF_HOME",
    "KERAS_HOME",
    "NLTK_DATA",
    "SCIKIT_LEARN_DATA",
    "TFDS_DATA_DIR",
    "TFHUB_CACHE_DIR",
    "XDG_CACHE_HOME",
)


def keep_only_downloads(changes: str) -> None:
    kept = tempfile.mkdtemp(dir=os.path.dirname(changes))
    for cache in sorted(_caches()):
        if os.path.isdir(changes + cache) and has_no_links(changes + cache):
            os.makedirs(os.path.dirname(kept + cache), exist_ok=True)
            os.rename(changes + cache, kept + cache)
    remove_tree(changes)
    os.rename(kept, changes)


def _caches() -> set[str]:
    home, temporary = map(os.path.realpath, (os.path.expanduser("~"), tempfile.gettempdir()))
    usual = [*(os.path.join(home, name) for name in IN_HOME), f"{temporary}/tfhub_modules"]
    named = filter(os.path.isabs, (os.getenv(name, "") for name in VARIABLES))
    return {*usual, *map(os.path.realpath, (*usual, *named))}
