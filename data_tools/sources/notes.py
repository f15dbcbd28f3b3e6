"""How a reader tells of what it leaves out, or doubts, without stopping."""

from collections.abc import Callable

Note = Callable[[str, object, Exception], None]  # takes a kind, a subject and the error


class Harmless(Exception):
    """Why something is left out, where no input has failed."""


class Doubt(Exception):
    """What seems wrong with something that is stored all the same."""


def unnoted(_kind: str, _subject: object, _error: Exception) -> None:
    pass
