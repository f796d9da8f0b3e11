"""Errors of a run. Bad input is `InputError`, which `core` raises too."""

from magicseeds.core.errors import InputError

__all__ = ["InputError", "RunError", "cause_of"]


class RunError(RuntimeError):
    """The run or the check failed. The message is one line that names the cause."""


def cause_of(error: BaseException) -> str:
    """An error's own words, on one line."""
    words = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(words.split())
