"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

from pathlib import Path


def latest_weights(folder):
    """The weights file that was last written to a folder, or None."""
    files = Path(folder).glob("*.weights.h5")
    latest = max(files, key=lambda file: (file.stat().st_mtime_ns, file.name), default=None)
    return latest and str(latest)
