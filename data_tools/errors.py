"""The one error type that is shown to users without a traceback."""

from pydantic import ValidationError


class InputError(Exception):
    """Something the user supplied can't be used. The message names it and the cause."""


def explain(error: Exception) -> str:
    """One line that says what a parser or validator objected to."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        message = first["msg"].removeprefix("Value error, ")
        return f"{place}: {message}" if place else message
    if isinstance(error, KeyError):
        return f"it has no {error}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__
