"""The errors that users are meant to read."""


class Refused(Exception):
    """A request that cannot be met. The message names the cause and, where there is one, the remedy."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Unavailable(Refused):
    """A model or the storage cannot answer just now. Nothing has changed, so the same request may be sent again."""
