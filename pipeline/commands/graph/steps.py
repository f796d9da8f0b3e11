"""The work of one unit of `graph`. It takes one **step** on each of some squares, and makes one row for each.

- `start` gives the canonical seed of one of the user's squares.
- `mates` gives a class's number of mates, their classes, and a largest set of them that are mutually orthogonal.
- `relatives` gives the classes of those of its relatives that have a mate.
"""

from collections.abc import Generator, Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from magicseeds.core.properties.mates import list_mates
from magicseeds.core.properties.orthogonality import largest_orthogonal_set
from magicseeds.core.relatives.search import RelativeSearch
from magicseeds.core.squares.main_classes import main_classes

from ...engine.memo import per_thread
from ...errors import RunError
from ...formats.columns import square_column
from ...job.base import Piece
from ...store.digest import UNIQUE

START, MATES, RELATIVES = "start", "mates", "relatives"
MAX_MATES = 2_000_000  # of one class, since they are all held in memory

WORK = pa.schema({"step": pa.string(), "square": pa.string()})
ROWS = pa.schema(
    [
        pa.field("step", pa.string()),
        pa.field("square", pa.string(), metadata=UNIQUE),
        pa.field("class_size", pa.int64()),  # this and `mates` are 0 in the rows of other steps
        pa.field("mates", pa.int64()),
        pa.field("reached", pa.list_(pa.string()), metadata=UNIQUE),
        pa.field("orthogonal", pa.list_(pa.string()), metadata=UNIQUE),
    ]
)

_relative_search = per_thread(RelativeSearch)


def work_of(step: str, squares: pa.Array | list[str]) -> pa.Table:
    return pa.table([pa.repeat(step, len(squares)), squares], schema=WORK)


def _rows(step: str, squares: np.ndarray, **columns: Any) -> pa.Table:
    zeros, nothing = [0] * len(squares), [()] * len(squares)
    defaults = {"class_size": zeros, "mates": zeros, "reached": nothing, "orthogonal": nothing}
    return pa.table({"step": [step] * len(squares), "square": square_column(squares)} | defaults | columns, ROWS)


def _strings(squares: np.ndarray) -> list[str]:
    return list(square_column(squares).to_pylist())


def _regrouped(squares: np.ndarray, groups: list[np.ndarray]) -> list[list[str]]:
    """Returns the squares as strings, in lists that are as long as these groups."""
    strings = _strings(squares)
    return [strings[first:end] for first, end in pairwise(accumulate(map(len, groups), initial=0))]


def _start(squares: np.ndarray) -> Iterator[Piece]:
    least, _ = yield from main_classes(squares)
    yield _rows(START, least)


def _mates(squares: np.ndarray) -> Iterator[Piece]:
    _, sizes = yield from main_classes(squares)
    mates, sets = (yield from list_mates(squares, MAX_MATES)), []
    for index, own in enumerate(mates):
        if len(own) > MAX_MATES:
            raise RunError(f"{_strings(squares)[index]} is past the limit of {MAX_MATES:,} mates for one class")
        sets.append((yield from largest_orthogonal_set(own)))
    least, _ = yield from main_classes(np.concatenate(mates))
    reached = [sorted(set(classes)) for classes in _regrouped(least, mates)]
    orthogonal = _regrouped(np.concatenate(sets), sets)
    yield _rows(MATES, squares, class_size=sizes, mates=list(map(len, mates)), reached=reached, orthogonal=orthogonal)


def _classes_of_relatives(square: np.ndarray) -> Generator[None, None, list[str]]:
    found = yield from _relative_search(len(square)).with_a_mate(square)
    least, _ = yield from main_classes(found.seeds)
    return sorted(square_column(least).unique().to_pylist())


def _relatives(squares: np.ndarray) -> Iterator[Piece]:
    """Relatives have the same relatives. So a square that an earlier one of the unit has reached reaches nothing."""
    covered, reached = set[str](), list[list[str]]()
    for square, name in zip(squares, _strings(squares), strict=True):
        reached.append([] if name in covered else (yield from _classes_of_relatives(square)))
        covered.update(reached[-1])
        yield len(reached) / len(squares)
    yield _rows(RELATIVES, squares, reached=reached)


STEPS = {START: _start, MATES: _mates, RELATIVES: _relatives}
