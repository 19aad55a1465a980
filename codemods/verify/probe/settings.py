"""What tfmod asks of one run. It reaches the program's process as JSON in the environment."""

from __future__ import annotations

from dataclasses import dataclass

VARIABLE = "TFMOD_PROBE"


@dataclass
class Settings:
    scratch: str
    """The copy of the project in which the program runs."""
    originals: list[str]
    trace: str
    """The folder to record into."""
    recording: str = ""
    """The folder of the trace to replay."""
    steps: int = 0
    jitter: bool = False
    """Put in weights that are off in their last digits, to show what rounding alone does."""
    eager: bool = False
    """Run every `tf.function` as plain Python."""
    nudge: bool = False
    """Move the gradients by as much as a long sum may be off."""
