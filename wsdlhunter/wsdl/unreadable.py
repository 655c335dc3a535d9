"""The one error that reading a document raises."""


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
