"""What tfmod asks of the supervisor. It reaches that process as JSON."""

from dataclasses import dataclass

CANNOT_START = 125
"""The supervisor's exit status when the command never ran. The reason is on its stderr."""


@dataclass(frozen=True)
class Plan:
    mechanism: str
    command: list[str]
    writable: list[str]
    """The folders in which writes are real."""
    changes: str
    """Takes the other writes, each under its full path."""
    work: str
    """An empty folder for the mechanism's own use."""
    scratch: str
    """Holds all of these. The supervisor removes it if tfmod is killed."""
