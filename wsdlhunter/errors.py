"""Errors that are shown to people as messages instead of tracebacks."""

FAILED = 2  # The exit status that goes with it.


class UserError(Exception):
    """Something the user can put right. The text names the cause and the remedy."""


class Unreadable(Exception):
    """These bytes are not a whole WSDL or schema, and no repair makes them one.

    `reason` is `not-wsdl`, `truncated`, `unsafe-xml`, `too-deep` or `malformed`.
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
