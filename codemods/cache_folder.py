"""Where tfmod keeps what it can make again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("TFMOD_CACHE_DIR") or user_cache_path("tfmod")).absolute()
