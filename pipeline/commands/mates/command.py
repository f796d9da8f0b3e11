"""The function `mates`.

It first **screens** the squares in batches, which quickly rules out the many that have no mate. It then searches the
rest one at a time.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Unpack, get_args

import numpy as np

from magicseeds.core.properties import transversals
from magicseeds.core.properties.mates import (
    MAX_ORDER,
    MAX_ORDER_WITH_A_LIMIT,
    MateSearch,
    count_mates_quickly,
    may_be_long,
)
from magicseeds.core.squares.notation import to_string
from magicseeds.core.steps import finish

from ... import checks
from ...choices import NormalForm
from ...display.amounts import pluralize
from ...display.answers import Answer, AnswerList
from ...display.progress import show_progress
from ...display.tables import format_square
from ...engine.executors import Executor, start_executor
from ...engine.inputs import Spool
from ...engine.run import run_job
from ...errors import InputError
from ...formats.columns import split_by_order, stacked_arrays
from ...formats.reading.reader import ReadSettings
from ...options import Settings, SourceOptions, with_options
from ..sources import Source, batches_of, checked_options, latin_symbols, name_of
from .job import MateListing, MatesResult, spool_input
from .search import find_mates

EXAMPLES = 3
MAX_SHOWN = 1_000_000
_BATCH_SIZES = {11: 200, 12: 10, 13: 1, 14: 1}  # by order; small, so that results keep appearing


@dataclass(frozen=True, repr=False)
class Mates(Answer):
    """What `mates` found for one square.

    Attributes:
        where, order, diagonal_transversals: The square's file and line, its order, and its diagonal transversals.
        mates: Its orthogonal seeds, or with `latin` its orthogonal Latin squares, up to renaming. It is None past
            order 12, or with a limit past order 13.
        complete: False if the search stopped early, so that there may be more.
        examples: Some of the mates, normalized, in an int64 array of shape (k, n, n).
        transversals: With `latin`, all the square's transversals. Otherwise it is None.
    """

    where: str
    order: int
    diagonal_transversals: int
    mates: int | None
    complete: bool
    examples: np.ndarray
    transversals: int | None = field(default=None, kw_only=True)

    _in_repr = ("order", "diagonal_transversals", "mates")

    @property
    def latin(self) -> bool:
        """Whether any Latin square counts as a mate."""
        return self.transversals is not None

    def to_numpy(self) -> np.ndarray:
        """Returns the `examples`."""
        return self.examples

    def _held_squares(self, as_seeds: bool) -> np.ndarray:
        return self.examples

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"examples": self.examples.tolist(), "latin": self.latin}

    def _describe_mates(self) -> str:
        if self.mates is None:
            advice = ", but `limit` looks for a few" if self.order <= MAX_ORDER_WITH_A_LIMIT else ""
            return f"its mates are past the limit of order {MAX_ORDER}{advice}"
        number = pluralize(self.mates, "mate") if self.complete else f"at least {pluralize(self.mates, 'mate')}"
        if self.latin:
            return f"{number} among all Latin squares"
        return f"{number} among seeds" if self.mates else f"{number} among seeds; `latin` tries all Latin squares"

    def _headline(self) -> str:
        used = f"{self.transversals:,}" if self.latin else f"{self.diagonal_transversals:,} diagonal"
        return f"{self.where}: order {self.order}, {used} transversals, {self._describe_mates()}."

    def _lines(self, base: int = 0) -> Iterator[str]:
        yield self._headline()
        for number, mate in enumerate(self.examples, 1):
            yield f"\nMate {number}:\n{format_square(mate + base)}"
        if len(self.examples):
            yield ""


class MatesList(AnswerList[Mates]):
    """The result of `mates`: a list with one `Mates` for each square.

    Attributes:
        run: With `out`, the stored run, whose table has every mate. Otherwise it is None.
    """

    run: MatesResult | None = None

    def to_numpy(self) -> np.ndarray:
        """Returns the `examples` of all the squares, in the shape (k, n, n)."""
        return stacked_arrays([item.examples for item in self])

    def _row(self, item: Mates) -> dict[str, Any]:
        return vars(item) | {"examples": [to_string(mate) for mate in item.examples]}


class _Screened(NamedTuple):
    """A square after screening."""

    square: np.ndarray
    answer: Mates  # final, unless it needs a search
    needs_search: bool


def _screen_batch(squares: np.ndarray, locations: list[str], job: MateListing) -> Iterator[_Screened]:
    order = squares.shape[1]
    is_searchable = order <= (MAX_ORDER_WITH_A_LIMIT if job.limit else MAX_ORDER)
    if order <= MAX_ORDER:
        usable, counts = finish(count_mates_quickly(squares, job.latin))
    else:
        usable = finish(transversals.count_transversals(squares, diagonal=not job.latin))
        counts = usable if is_searchable else np.zeros_like(usable)
    diagonal = finish(transversals.count_transversals(squares, diagonal=True)) if job.latin else usable
    every = usable.tolist() if job.latin else [None] * len(squares)
    mates, none = 0 if is_searchable else None, np.empty((0, order, order), np.int64)
    for k, size in enumerate(diagonal.tolist()):
        answer = Mates(locations[k], order, size, mates, is_searchable, none, transversals=every[k])
        yield _Screened(squares[k], answer, bool(counts[k]))


def _screen_source(source: Source, reading: ReadSettings, job: MateListing) -> Iterator[_Screened]:
    for batch in batches_of(source, reading):
        if (order := batch.values.shape[1]) > transversals.MAX_ORDER:
            raise InputError(
                f"{batch.locations[0]}: order {order} is past the limits: "
                f"{transversals.MAX_ORDER} for diagonal transversals, and {MAX_ORDER} for mates"
            )
        squares = latin_symbols(batch, reading.base, diagonals=False)
        size = _BATCH_SIZES.get(order, len(squares))
        for first in range(0, len(squares), size):
            yield from _screen_batch(squares[first : first + size], batch.locations[first : first + size], job)


class _Request(NamedTuple):
    """The checked arguments of `mates`."""

    squares: Iterator[_Screened]
    job: MateListing
    shown: int  # the maximum number of examples for one square
    settings: Settings


def _refuse_too_many(location: str, shown: int) -> None:
    if shown > MAX_SHOWN:
        raise InputError(
            f"{location}: over {MAX_SHOWN:,} mates are too many to show: set a `limit`, or store them with `out`"
        )


def _search(screened: _Screened, request: _Request, executor: Executor) -> Mates:
    """Searches one square, and returns its final result."""
    answer, job, settings = screened.answer, request.job, request.settings
    total, done, is_complete, examples = 0, 0.0, False, [answer.examples]
    search = MateSearch(screened.square, job.latin)
    pieces = find_mates(search, limit=job.limit, listed=request.shown, stream=executor.stream)
    title = f"{sum(map(len, search.lists)):,} transversals"
    is_long = settings.progress and may_be_long(answer.order, job.latin)
    try:
        with closing(pieces), show_progress(title, "mates", shown=is_long) as progress:
            for found in filter(None, pieces):
                if found.mates is not None and total < request.shown:
                    examples.append(job.in_normal_form(found.mates[: request.shown - total]))
                total, done, is_complete = total + found.number, done + found.fraction, found.is_last
                progress.update(max(done, total / job.limit) if job.limit else done, total)
                _refuse_too_many(answer.where, min(total, request.shown))
    except KeyboardInterrupt:
        message = "%s: %s mates so far, in %.2f%% of the search."
        logging.getLogger("magicseeds").info(message, answer.where, total, 100 * done)
        raise
    return replace(answer, mates=total, complete=is_complete, examples=np.concatenate(examples))


def _streamed_mates(request: _Request) -> Iterator[Mates]:
    with start_executor(request.settings, seconds=None) as executor:
        for screened in request.squares:
            yield _search(screened, request, executor) if screened.needs_search else screened.answer


def _fill_from_run(answers: MatesList, run: MatesResult, request: _Request) -> None:
    """Completes the results of the searched squares from the mates that the run has stored."""
    counts, examples = Counter[int](), defaultdict[int, list[np.ndarray]](list)
    for piece in run._table.pieces():
        for rows, stored in split_by_order(piece):
            indices, starts = np.unique(rows["position"].to_numpy() - 1, return_index=True)
            for index, own in zip(indices.tolist(), np.split(stored, starts[1:]), strict=True):
                if counts[index] < request.shown:
                    examples[index].append(own[: request.shown - counts[index]])
                counts[index] += len(own)
    for index, answer in enumerate(answers):
        if not answer.complete and answer.mates is not None:
            is_complete = run.complete and counts[index] != request.job.limit
            shown = np.concatenate(examples[index] or [answer.examples])
            if len(shown) > MAX_SHOWN:
                notice = "%s: over %s mates are too many to show, so here are the first %d. All of them are stored."
                logging.getLogger("magicseeds").info(notice, answer.where, f"{MAX_SHOWN:,}", EXAMPLES)
                shown = shown[:EXAMPLES]
            answers[index] = replace(answer, mates=counts[index], complete=is_complete, examples=shown.astype(np.int64))


def _stored_mates(request: _Request) -> MatesList:
    answers = MatesList()
    with closing(Spool()) as spool:
        with show_progress(
            f"Reading {request.job.source_name}", "squares", shown=request.settings.progress
        ) as progress:

            def recorded() -> Iterator[tuple[str, np.ndarray, bool]]:
                for square, answer, needs_search in request.squares:
                    answers.append(replace(answer, complete=False) if needs_search else answer)
                    progress.update(None, len(answers))
                    yield answer.where, square, needs_search

            job = spool_input(request.job, recorded(), spool)
        job = replace(job, unsearched=sum(answer.mates is None for answer in answers))
        answers.run = run_job(job, request.settings, spool)
    with show_progress("Reading the stored mates", shown=request.settings.progress):
        _fill_from_run(answers, answers.run, request)
    return answers


def each_mates(
    source: Source, all: bool, limit: int | None, latin: bool, normalize: str, **options: Unpack[SourceOptions]
) -> Iterator[Mates] | MatesList:
    """Like `mates`, but without `out` it returns an iterator, so each result can be printed as it is found."""
    settings, reading = checked_options(options)
    job = MateListing(
        checks.boolean("latin", latin),
        None if limit is None else checks.integer("limit", limit, 1, 10**18),
        checks.choice("normal form", normalize, get_args(NormalForm)) == "row",
        source_name=name_of(source),
        shows_source=True,
    )
    if settings.out is None and (settings.is_remote or not settings.runs_whole_job):
        raise InputError("a cluster or a `part` needs `out`: without it, the whole search runs on this machine")
    shown = MAX_SHOWN + 1 if checks.boolean("all", all) else EXAMPLES
    request = _Request(_screen_source(source, reading, job), job, shown, settings)
    return _streamed_mates(request) if settings.out is None else _stored_mates(request)


@with_options
def mates(
    source: Source,
    *,
    all: bool = False,
    limit: int | None = None,
    latin: bool = False,
    normalize: NormalForm = "diagonal",
    **options: Unpack[SourceOptions],
) -> MatesList:
    """Counts the diagonal transversals of Latin squares, and their mates: the seeds that are orthogonal to them.

    The workers share each square's search. With `out`, every mate is stored.

    Args:
        source: A file, a run's folder, an earlier result, strings or arrays.
        all: Return every mate, and not only the first three. Over a million need `out`, and are then only stored.
        limit: Stop a square's search at this many mates. With it, order 13 is searched too.
        latin: Count every orthogonal Latin square as a mate, whatever its diagonals hold.
        normalize: Which line of a mate reads 0 to n − 1: "diagonal" or "row". With `latin` it is always the row.

    Returns:
        A list with a result for each square. It has `to_arrow()` and `to_pandas()` too, and with `out` the `run`.

    Example:
        >>> [found] = mates("0231310213202013")
        >>> found.mates, found.examples[0].tolist()
        (1, [[0, 3, 1, 2], [2, 1, 3, 0], [3, 0, 2, 1], [1, 2, 0, 3]])
        >>> mates("0231310213202013", latin=True)[0].mates
        2
    """
    results = each_mates(source, all, limit, latin, normalize, **options)
    return results if isinstance(results, MatesList) else MatesList(results)
