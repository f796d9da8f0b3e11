"""Checks of the values that users give, shared by the flags, the TOML files and the Python functions."""

import os
from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real

from ..errors import InputError


def whole(name: str, value: object, least: int, most: int | None = None, advice: str = "") -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"`{name}` must be a whole number, not {value!r}")
    if int(value) < least or (most is not None and int(value) > most):
        wanted = f"at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"`{name}` must be {wanted}, not {value}{advice}")
    return int(value)


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"`{name}` must be true or false, not {value!r}")
    return value


def text(name: str, value: object) -> str:
    """Checks a path, a name or an address."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in os.fspath(value):
        raise InputError(f"`{name}` must be a path or name, not {value!r}")
    return os.fspath(value)


def choice(name: str, value: object, known: Collection[str]) -> str:
    if isinstance(value, str) and value in known:
        return value
    nearest = get_close_matches(str(value).lower(), known, n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
    raise InputError(f"unknown {name} {value!r}: {advice}")


def number(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"`{name}` must be a number from {least:g} to {most:g}, not {value!r}")
    return float(value)


def random_seed(value: object) -> int:
    return 0 if value is None else whole("seed", value, -(2**63), 2**64 - 1)
