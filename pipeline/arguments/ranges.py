"""Sets of whole numbers as people write them: 3,5,7-15 or -2..2."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, islice

from ..errors import InputError
from . import checks

Range = int | str | Iterable[int | str]
_SPAN = re.compile(r"([-+]?[0-9]{1,18})(?:\s*(?:-|–|\.\.)\s*([-+]?[0-9]{1,18}))?")
_MOST_ITEMS = 100_000


def items_of(name: str, written: object) -> list[object]:
    """Lists the items of a list, or of a text with commas."""
    if isinstance(written, str):
        items: list[object] = [item.strip() for item in written.split(",") if item.strip()]
    else:
        items = list(islice(written, _MOST_ITEMS)) if isinstance(written, Iterable) else [written]
    if not items:
        raise InputError(f"the range of `{name}` is empty")
    return items


def numbers_in(name: str, written: object, least: int, most: int) -> tuple[int, ...]:
    numbers: set[int] = set()
    for item in items_of(name, written):
        if isinstance(item, str) and (span := _SPAN.fullmatch(item)):
            first, last = (checks.whole(name, int(end), least, most) for end in (span[1], span[2] or span[1]))
            if last < first:
                raise InputError(f"the range {item} of `{name}` is reversed: write {last}-{first}")
            numbers.update(range(first, last + 1))
        elif isinstance(item, str):
            raise InputError(f"`{name}` takes numbers and ranges such as 3,5,7-15, not {item!r}")
        else:
            numbers.add(checks.whole(name, item, least, most))
    return tuple(sorted(numbers))


def in_words(values: Sequence[int] | Sequence[str]) -> str:
    runs = groupby(enumerate(values), lambda pair: pair[1] - pair[0] if isinstance(pair[1], int) else pair[1])
    spans = ([str(value) for _, value in run] for _, run in runs)
    return ",".join(f"{span[0]}..{span[-1]}" if len(span) > 2 else ",".join(span) for span in spans)
