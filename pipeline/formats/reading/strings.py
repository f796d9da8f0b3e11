"""Reads squares from our own strings: their cells by rows, one base-36 digit each, with a dot for an empty cell."""

import re
from collections.abc import Iterable, Iterator
from math import isqrt

from ...errors import InputError
from .items import Written
from .values import Batch, in_batches

_DIGITS = re.compile(r"[0-9a-z.]+")


def is_square_string(text: str) -> bool:
    order = isqrt(len(text))
    if order * order != len(text) or not _DIGITS.fullmatch(text):
        return False
    return max(text) == "." or int(max(text), 36) <= order  # symbols may run from 1


def _written(number: int, text: object) -> Written:
    if not isinstance(text, str) or not is_square_string(text):
        raise InputError(
            f"square {number}: {str(text)[:40]!r} is no square: a string has its n² cells by rows, one digit each"
        )
    return Written(f"square {number}", text)


def batches_of_strings(strings: Iterable[object]) -> Iterator[Batch]:
    return in_batches(_written(number, text) for number, text in enumerate(strings, 1))
