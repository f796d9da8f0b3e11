"""The command `mates`."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from magicseeds.core.properties import cover, transversals
from magicseeds.core.properties.mates import GAVE_UP, count_in_batches, search_mates
from magicseeds.core.squares.notation import to_string
from magicseeds.core.steps import finish

from ..arguments import checks
from ..display.amounts import counted
from ..display.answers import Answer
from ..display.progress import show_progress
from ..display.tables import square_in_text
from ..errors import InputError
from .common.answer_list import AnswerList
from .common.sources import Source, batches_of, latin_symbols

EXAMPLES = 3
MOST_SHOWN = 1_000_000
_SQUARES_AT_ONCE = {11: 200, 12: 10, 13: 1, 14: 1}  # so that answers keep coming


@dataclass(frozen=True, repr=False)
class Mates(Answer):
    """What `mates` found for one square.

    Attributes:
        where: The square's file and line.
        mates: Its orthogonal seeds, up to renaming. It is None past order 12.
        complete: False if the search stopped at its limit, so that there may be more.
        examples: Some of the mates, as normalized seeds, in an int64 array of shape (k, n, n).
    """

    where: str
    order: int
    diagonal_transversals: int
    mates: int | None
    complete: bool
    examples: np.ndarray

    _in_repr = ("order", "diagonal_transversals", "mates")

    def held_squares(self, as_seeds: bool) -> np.ndarray:
        return self.examples

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_json().items() if name != "where"}

    def lines(self, base: int = 0) -> Iterator[str]:
        found = "its mates are past the limit of order 12"
        if self.mates is not None:
            found = counted(self.mates, "mate") if self.complete else f"at least {counted(self.mates, 'mate')}"
        yield f"{self.where}: order {self.order}, {self.diagonal_transversals:,} diagonal transversals, {found}."
        for number, mate in enumerate(self.examples, 1):
            yield f"\nMate {number}:\n{square_in_text(mate + base)}"
        if len(self.examples):
            yield ""


class MatesList(AnswerList[Mates]):
    """The answer of `mates`: a list with one `Mates` for each square."""

    def _row(self, item: Mates) -> dict[str, Any]:
        return vars(item) | {"examples": [to_string(mate) for mate in item.examples]}


def _search(where: str, square: np.ndarray, size: int, shown: int, limit: int | None, progress: bool) -> Mates:
    found, examples, done = 0, [np.empty((0, *square.shape), np.int64)], 0.0
    try:
        with show_progress(f"{size:,} transversals", "mates", shown=progress) as shown_progress:
            for step in search_mates(square, shown, limit):
                found, done = found + step.found, step.fraction_done
                examples.append(step.mates)
                shown_progress.update(done, found)
                if min(found, shown) > MOST_SHOWN:
                    raise InputError(f"{where}: over {MOST_SHOWN:,} mates are too many to show: set a `limit`")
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
        squares, none = latin_symbols(batch, input_base, diagonals=False), np.empty((0, order, order), np.int64)
        at_once, has_mates = _SQUARES_AT_ONCE.get(order, len(squares)), order <= cover.MAX_ORDER
        for first in range(0, len(squares), at_once):
            sizes, counts = finish(count_in_batches(squares[first : first + at_once], True, with_mates=has_mates))
            for k, size in enumerate(sizes.tolist()):
                where = batch.wheres[first + k]
                if has_mates and counts[k]:
                    is_long = counts[k] == GAVE_UP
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
) -> MatesList:
    """Counts the diagonal transversals of Latin squares, and their mates: the seeds that are orthogonal to them.

    Args:
        source: A file, a run's folder, an earlier result, strings or arrays.
        all: Give every mate, up to a million, and not only the first three.
        limit: Stop a square's search at this many mates.
        input_base: The lowest symbol of the squares, 0 or 1, where their symbols leave that open.
        progress: Whether to show a long search on standard error.

    Returns:
        A list with an answer for each square. It has `to_arrow()` and `to_pandas()` too.

    Example:
        >>> [found] = mates("0231310213202013")
        >>> found.mates, found.examples[0].tolist()
        (1, [[0, 3, 1, 2], [2, 1, 3, 0], [3, 0, 2, 1], [1, 2, 0, 3]])
    """
    return MatesList(each_mates(source, all, limit, input_base, progress))
