"""The error that every layer raises for invalid input."""


class InputError(ValueError):
    """Raised for invalid input. It is a `ValueError` whose one-line message names the cause, and any argument.

    Example:
        >>> try:
        ...     from_string("012")
        ... except InputError as error:
        ...     print(error)
        the string has 3 characters, but a square has 1, 4, 9, 16, ... cells
    """
