"""`mates`."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from magicseeds.core.errors import InputError
from magicseeds.core.properties import cover, transversals
from magicseeds.core.properties.mates import GAVE_UP, count_in_batches, search_mates
from magicseeds.core.steps import finish

from ..arguments import checks
from ..display.progress import show_progress
from .sources import Source, batches_of, latin_symbols

EXAMPLES = 3
MOST_SHOWN = 1_000_000
_SQUARES_AT_ONCE = {11: 200, 12: 10, 13: 1, 14: 1}  # so that answers keep coming


@dataclass(frozen=True)
class Mates:
    where: str  # the square's file and line
    order: int
    diagonal_transversals: int
    mates: int | None  # up to renaming; None past order 12
    complete: bool  # otherwise the search stopped at its limit, and there may be more
    examples: np.ndarray  # as normalized seeds

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "where"} | {
            "examples": self.examples.tolist()
        }


def _search(where: str, square: np.ndarray, size: int, shown: int, limit: int | None, progress: bool) -> Mates:
    found, examples, done = 0, [np.empty((0, *square.shape), np.int8)], 0.0
    try:
        with show_progress(f"{size:,} transversals", "mates", shown=progress) as show:
            for step in search_mates(square, shown, limit):
                found, done = found + step.found, step.fraction_done
                examples.append(step.mates)
                show(done, found)
                if min(found, shown) > MOST_SHOWN:
                    raise InputError(f"{where}: over {MOST_SHOWN:,} mates are too many to show: set a limit")
    except KeyboardInterrupt:
        logging.getLogger("magicseeds").info("%s: %s mates so far, in %.2f%% of the search.", where, found, 100 * done)
        raise
    return Mates(where, len(square), size, found, done == 1, np.concatenate(examples))


def each_mates(source: Source, all: bool, limit: int | None, input_base: int | None, progress: bool) -> Iterator[Mates]:
    shown = MOST_SHOWN + 1 if checks.switch("all", all) else EXAMPLES
    limit = None if limit is None else checks.whole("limit", limit, 1, 10**18)
    for batch in batches_of(source, input_base):
        if (order := batch.values.shape[1]) > transversals.MAX_ORDER:
            raise InputError(
                f"{batch.wheres[0]}: order {order} is past the limits: "
                f"{transversals.MAX_ORDER} for diagonal transversals, and {cover.MAX_ORDER} for mates"
            )
        squares, none = latin_symbols(batch, input_base, diagonals=False), np.empty((0, order, order), np.int8)
        at_once, has_mates = _SQUARES_AT_ONCE.get(order, len(squares)), order <= cover.MAX_ORDER
        for first in range(0, len(squares), at_once):
            sizes, counts = finish(count_in_batches(squares[first : first + at_once], True, with_mates=has_mates))
            for k, size in enumerate(sizes.tolist()):
                where = batch.wheres[first + k]
                if has_mates and counts[k]:
                    is_long = counts[k] == GAVE_UP and size > 1000
                    yield _search(where, squares[first + k], size, shown, limit, progress and is_long)
                else:
                    yield Mates(where, order, size, 0 if has_mates else None, has_mates, none)


def mates(
    source: Source,
    *,
    all: bool = False,
    limit: int | None = None,
    input_base: int | None = None,
    progress: bool = False,
) -> list[Mates]:
    """Counts the orthogonal mates of each Latin square, up to a limit, and gives a few of them or all."""
    return list(each_mates(source, all, limit, input_base, progress))
