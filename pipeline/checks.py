"""Checks of the values that users give, whether as flags, as keys of a config or as Python arguments."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import groupby, islice
from numbers import Integral, Real

from .errors import InputError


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


def limit(value: object) -> int | None:
    return None if value is None else whole("limit", value, 1, 10**15)


def random_seed(value: object) -> int:
    return 0 if value is None else whole("seed", value, -(2**63), 2**64 - 1)


Range = int | str | Iterable[int | str]
_SPAN = re.compile(r"([-+]?[0-9]{1,18})(?:\s*(?:-|–|\.\.)\s*([-+]?[0-9]{1,18}))?")
_MAX_ITEMS = 100_000


def items_of(name: str, written: object) -> list[object]:
    """Lists the items of a list, or of a text with commas."""
    if isinstance(written, str):
        items: list[object] = [item.strip() for item in written.split(",") if item.strip()]
    else:
        items = list(islice(written, _MAX_ITEMS)) if isinstance(written, Iterable) else [written]
    if not items:
        raise InputError(f"the range of `{name}` is empty")
    return items


def numbers_in(name: str, written: object, least: int, most: int) -> tuple[int, ...]:
    numbers: set[int] = set()
    for item in items_of(name, written):
        if isinstance(item, str) and (span := _SPAN.fullmatch(item)):
            first, last = (whole(name, int(end), least, most) for end in (span[1], span[2] or span[1]))
            if last < first:
                raise InputError(f"the range {item} of `{name}` is reversed: write {last}-{first}")
            numbers.update(range(first, last + 1))
        elif isinstance(item, str):
            raise InputError(f"`{name}` takes numbers and ranges such as 3,5,7-15, not {item!r}")
        else:
            numbers.add(whole(name, item, least, most))
    return tuple(sorted(numbers))


def in_words(values: Sequence[int] | Sequence[str]) -> str:
    runs = groupby(enumerate(values), lambda pair: pair[1] - pair[0] if isinstance(pair[1], int) else pair[1])
    spans = ([str(value) for _, value in run] for _, run in runs)
    return ",".join(f"{span[0]}..{span[-1]}" if len(span) > 2 else ",".join(span) for span in spans)
