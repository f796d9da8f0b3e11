"""Validates single arguments, whether they come from flags, a config or a Python call.

Each check returns the value, or raises an InputError that names the argument.
"""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import groupby, islice
from numbers import Integral, Real
from typing import TypeVar

from .errors import InputError

Name = TypeVar("Name", bound=str)
Range = int | str | Iterable[int | str]
_SPAN = re.compile(r"([-+]?[0-9]{1,18})(?:\s*(?:-|–|\.\.)\s*([-+]?[0-9]{1,18}))?")
_NEGATION = re.compile("no|un|semi|[!~]")
_MAX_ITEMS = 100_000


def integer(name: str, value: object, minimum: int, maximum: int | None = None, advice: str = "") -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"`{name}` must be a whole number, not {value!r}")
    if int(value) < minimum or (maximum is not None and int(value) > maximum):
        wanted = f"at least {minimum}" if maximum is None else f"from {minimum} to {maximum:,}"
        raise InputError(f"`{name}` must be {wanted}, not {value}{advice}")
    return int(value)


def boolean(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"`{name}` must be true or false, not {value!r}")
    return value


def path_or_name(name: str, value: object) -> str:
    """Checks that the value is a non-empty string or path, and returns it as a string."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in os.fspath(value):
        raise InputError(f"`{name}` must be a path or name, not {value!r}")
    return os.fspath(value)


def choice(name: str, value: object, known: Collection[Name]) -> Name:
    """Checks that the value is one of `known`. The error suggests the closest match, unless that is its opposite."""
    for each in known:
        if isinstance(value, str) and value == each:
            return each
    text = str(value).lower()
    alike = [each for each in known if _NEGATION.match(each) or not _NEGATION.match(text)]
    nearest = get_close_matches(text, alike, n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
    raise InputError(f"unknown {name} {value!r}: {advice}")


def number(name: str, value: object, minimum: float, maximum: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not minimum <= float(value) <= maximum:
        raise InputError(f"`{name}` must be a number from {minimum:g} to {maximum:g}, not {value!r}")
    return float(value)


def limit(value: object) -> int | None:
    return None if value is None else integer("limit", value, 1, 10**15)


def random_seed(value: object) -> int:
    return 0 if value is None else integer("seed", value, -(2**63), 2**64 - 1)


def split_items(name: str, value: object) -> list[object]:
    """Returns the items of a list, or of a comma-separated string."""
    if isinstance(value, str):
        items: list[object] = [item.strip() for item in value.split(",") if item.strip()]
    else:
        items = list(islice(value, _MAX_ITEMS)) if isinstance(value, Iterable) else [value]
    if not items:
        raise InputError(f"the range of `{name}` is empty")
    return items


def parse_ranges(name: str, value: object, minimum: int, maximum: int) -> tuple[int, ...]:
    """Returns the distinct integers of a value such as "3,5,7-15", sorted."""
    numbers: set[int] = set()
    for item in split_items(name, value):
        if isinstance(item, str) and (span := _SPAN.fullmatch(item)):
            first, last = (integer(name, int(end), minimum, maximum) for end in (span[1], span[2] or span[1]))
            if last < first:
                raise InputError(f"the range {item} of `{name}` is reversed: write {last}-{first}")
            numbers.update(range(first, last + 1))
        elif isinstance(item, str):
            raise InputError(f"`{name}` takes numbers and ranges such as 3,5,7-15, not {item!r}")
        else:
            numbers.add(integer(name, item, minimum, maximum))
    return tuple(sorted(numbers))


def format_ranges(values: Sequence[int] | Sequence[str]) -> str:
    """Formats values as `parse_ranges` reads them, as in "3,5,7..15"."""
    runs = groupby(enumerate(values), lambda pair: pair[1] - pair[0] if isinstance(pair[1], int) else pair[1])
    spans = ([str(value) for _, value in run] for _, run in runs)
    return ",".join(f"{span[0]}..{span[-1]}" if len(span) > 2 else ",".join(span) for span in spans)
