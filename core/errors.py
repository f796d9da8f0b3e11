"""The error that every layer raises for invalid input."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause, with any keyword in backticks.

    Example:
        >>> try:
        ...     from_string("012")
        ... except InputError as error:
        ...     print(error)
        the string has 3 characters, but a square has 1, 4, 9, 16, ... cells
    """
