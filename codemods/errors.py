"""The one exception that users see."""


class TfmodError(Exception):
    """tfmod cannot do the job. The message is printed as it stands, with exit status 2."""
