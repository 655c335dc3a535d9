"""The error that is shown to people as a message instead of a traceback."""


class UserError(Exception):
    """Something the user can put right. The text names the cause and the remedy."""
