"""The error that is shown to people as a message instead of a traceback."""

FAILED = 2  # The exit status that goes with it.


class UserError(Exception):
    """Something the user can put right. The text names the cause and the remedy."""
