"""The error that every layer raises for input that it cannot take."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""
