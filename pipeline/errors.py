"""The two errors that users see: InputError for bad input, and RunError for a failed run.

A message names an argument by its Python keyword, in backticks: `given`, `symmetry=False` or `verify(repair=True)`. The
command line rewrites those as flags.
"""

from magicseeds.core.errors import InputError

__all__ = ["InputError", "RunError", "cause_of"]


class RunError(RuntimeError):
    """A run or a check failed. The message is one line that names the cause."""


def cause_of(error: BaseException) -> str:
    """Returns an exception's message on one line, without an error number or a path."""
    message = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(message.split())
