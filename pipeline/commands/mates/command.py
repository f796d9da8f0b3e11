"""The function `mates`. A quick pass settles the many squares that plainly have no mate, and the rest are searched."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Unpack, cast

import numpy as np

from magicseeds.core.properties import transversals
from magicseeds.core.properties.mates import MAX_ORDER, MAX_ORDER_WITH_A_LIMIT, MateSearch, may_be_long, try_quickly
from magicseeds.core.squares.notation import to_string
from magicseeds.core.steps import finish

from ... import checks
from ...display.amounts import counted
from ...display.answers import Answer, AnswerList
from ...display.progress import show_progress
from ...display.tables import square_in_text
from ...engine.executors import Executor, start_executor
from ...engine.inputs import Spool
from ...errors import InputError
from ...formats.columns import runs_of_one_order
from ...formats.reading.reader import Reading
from ...options import RunOptions, Settings, with_options
from ..sources import Source, batches_of, checked_reading, latin_symbols, name_of
from .job import MateListing, MatesResult, spooled
from .search import find_mates


@dataclass(frozen=True, repr=False)
class Mates(Answer):
    """What `mates` found for one square.

    Attributes:
        where: The square's file and line.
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

    def held_squares(self, as_seeds: bool) -> np.ndarray:
        return self.examples

    def to_json(self) -> dict[str, Any]:
        answer = {name: value for name, value in vars(self).items() if name != "where"}
        return answer | {"examples": self.examples.tolist(), "latin": self.latin}

    def _mates_in_words(self) -> str:
        if self.mates is None:
            advice = ", but `limit` looks for a few" if self.order <= MAX_ORDER_WITH_A_LIMIT else ""
            return f"its mates are past the limit of order {MAX_ORDER}{advice}"
        number = counted(self.mates, "mate") if self.complete else f"at least {counted(self.mates, 'mate')}"
        if self.latin:
            return f"{number} among all Latin squares"
        return f"{number} among seeds" if self.mates else f"{number} among seeds; `latin` tries all Latin squares"

    def headline(self) -> str:
        used = f"{self.transversals:,}" if self.latin else f"{self.diagonal_transversals:,} diagonal"
        return f"{self.where}: order {self.order}, {used} transversals, {self._mates_in_words()}."

    def lines(self, base: int = 0) -> Iterator[str]:
        yield self.headline()
        for number, mate in enumerate(self.examples, 1):
            yield f"\nMate {number}:\n{square_in_text(mate + base)}"
        if len(self.examples):
            yield ""


class MatesList(AnswerList[Mates]):
    """The answer of `mates`: a list with one `Mates` for each square.

    Attributes:
        run: With `out`, the stored run, whose table has every mate. Otherwise it is None.
    """

    run: MatesResult | None = None

    def _row(self, item: Mates) -> dict[str, Any]:
        return vars(item) | {"examples": [to_string(mate) for mate in item.examples]}


_SQUARES_AT_ONCE = {11: 200, 12: 10, 13: 1, 14: 1}  # so that answers keep coming


class Look(NamedTuple):
    square: np.ndarray
    so_far: Mates  # the whole answer, unless it needs a search
    needs_search: bool


def _looks_at(squares: np.ndarray, wheres: list[str], job: MateListing) -> Iterator[Look]:
    order = squares.shape[1]
    is_in_reach = order <= (MAX_ORDER_WITH_A_LIMIT if job.limit else MAX_ORDER)
    if order <= MAX_ORDER:
        usable, counts = finish(try_quickly(squares, job.latin))
    else:
        usable = finish(transversals.count_transversals(squares, diagonal=not job.latin))
        counts = usable if is_in_reach else np.zeros_like(usable)
    diagonal = finish(transversals.count_transversals(squares, diagonal=True)) if job.latin else usable
    every = usable.tolist() if job.latin else [None] * len(squares)
    mates, none = 0 if is_in_reach else None, np.empty((0, order, order), np.int64)
    for k, size in enumerate(diagonal.tolist()):
        so_far = Mates(wheres[k], order, size, mates, is_in_reach, none, transversals=every[k])
        yield Look(squares[k], so_far, bool(counts[k]))


def first_looks(source: Source, reading: Reading, job: MateListing) -> Iterator[Look]:
    for batch in batches_of(source, reading):
        if (order := batch.values.shape[1]) > transversals.MAX_ORDER:
            raise InputError(
                f"{batch.wheres[0]}: order {order} is past the limits: "
                f"{transversals.MAX_ORDER} for diagonal transversals, and {MAX_ORDER} for mates"
            )
        squares = latin_symbols(batch, reading.base, diagonals=False)
        size = _SQUARES_AT_ONCE.get(order, len(squares))
        for first in range(0, len(squares), size):
            yield from _looks_at(squares[first : first + size], batch.wheres[first : first + size], job)


EXAMPLES = 3
MAX_SHOWN = 1_000_000


class Request(NamedTuple):
    """The checked arguments of `mates`."""

    looks: Iterator[Look]
    job: MateListing
    shown: int  # the most examples of one square
    settings: Settings


def checked_request(
    source: Source,
    all: bool,
    limit: int | None,
    latin: bool,
    normalize: str,
    reading: Reading,
    settings: Settings,
) -> Request:
    job = MateListing(
        checks.switch("latin", latin),
        None if limit is None else checks.whole("limit", limit, 1, 10**18),
        checks.choice("normal form", normalize, ("diagonal", "row")) == "row",
        source_name=name_of(source),
    )
    if settings.out is None and (settings.is_remote or not settings.is_whole):
        raise InputError("a cluster or a `part` needs `out`: without it, the whole search runs on this machine")
    shown = MAX_SHOWN + 1 if checks.switch("all", all) else EXAMPLES
    return Request(first_looks(source, reading, job), job, shown, settings)


def _refuse_too_many(where: str, shown: int) -> None:
    if shown > MAX_SHOWN:
        raise InputError(
            f"{where}: over {MAX_SHOWN:,} mates are too many to show: set a `limit`, or store them with `out`"
        )


def _searched(look: Look, request: Request, executor: Executor) -> Mates:
    answer, job, settings = look.so_far, request.job, request.settings
    total, done, is_complete, examples = 0, 0.0, False, [answer.examples]
    search = MateSearch(look.square, job.latin)
    pieces = find_mates(search, limit=job.limit, listed=request.shown, stream=executor.stream)
    title = f"{sum(map(len, search.lists)):,} transversals"
    is_long = settings.progress and may_be_long(answer.order, job.latin)
    try:
        with closing(pieces), show_progress(title, "mates", shown=is_long) as progress:
            for found in filter(None, pieces):
                if found.mates is not None and total < request.shown:
                    examples.append(job.in_normal_form(found.mates[: request.shown - total]))
                total, done, is_complete = total + found.number, done + found.share, found.is_last
                progress.update(max(done, total / job.limit) if job.limit else done, total)
                _refuse_too_many(answer.where, min(total, request.shown))
    except KeyboardInterrupt:
        so_far = "%s: %s mates so far, in %.2f%% of the search."
        logging.getLogger("magicseeds").info(so_far, answer.where, total, 100 * done)
        raise
    return replace(answer, mates=total, complete=is_complete, examples=np.concatenate(examples))


def each_mates(request: Request) -> Iterator[Mates]:
    with start_executor(request.settings, seconds=None) as executor:
        for look in request.looks:
            yield _searched(look, request, executor) if look.needs_search else look.so_far


def _with_what_is_stored(answers: MatesList, run: MatesResult, request: Request) -> None:
    counts, examples = Counter[int](), defaultdict[int, list[np.ndarray]](list)
    for piece in run.table.pieces():
        for rows, stored in runs_of_one_order(piece):
            places, starts = np.unique(rows["position"].to_numpy() - 1, return_index=True)
            for place, own in zip(places.tolist(), np.split(stored, starts[1:]), strict=True):
                if counts[place] < request.shown:
                    examples[place].append(own[: request.shown - counts[place]])
                counts[place] += len(own)
    for place, answer in enumerate(answers):
        if not answer.complete and answer.mates is not None:
            is_over = run.complete and counts[place] != request.job.limit
            shown = np.concatenate(examples[place] or [answer.examples])
            if len(shown) > MAX_SHOWN:
                notice = "%s: over %s mates are too many to show, so here are the first %d. All of them are stored."
                logging.getLogger("magicseeds").info(notice, answer.where, f"{MAX_SHOWN:,}", EXAMPLES)
                shown = shown[:EXAMPLES]
            answers[place] = replace(answer, mates=counts[place], complete=is_over, examples=shown.astype(np.int64))


def stored_mates(request: Request) -> MatesList:
    from ...engine.run import run_job  # a search without `out` need not load the store

    answers = MatesList()
    with closing(Spool()) as spool:
        with show_progress(
            f"Reading {request.job.source_name}", "squares", shown=request.settings.progress
        ) as progress:

            def noted() -> Iterator[tuple[str, np.ndarray, bool]]:
                for square, so_far, needs_search in request.looks:
                    answers.append(replace(so_far, complete=False) if needs_search else so_far)
                    progress.update(None, len(answers))
                    yield so_far.where, square, needs_search

            job = spooled(request.job, noted(), spool)
        answers.run = cast(MatesResult, run_job(job, request.settings, spool))
    with show_progress("Reading the stored mates", shown=request.settings.progress):
        _with_what_is_stored(answers, answers.run, request)
    return answers


@with_options
def mates(
    source: Source,
    *,
    all: bool = False,
    limit: int | None = None,
    latin: bool = False,
    normalize: str = "diagonal",
    input_base: int | None = None,
    input_format: str = "auto",
    empty: str | None = None,
    **options: Unpack[RunOptions],
) -> MatesList:
    """Counts the diagonal transversals of Latin squares, and their mates: the seeds that are orthogonal to them.

    The workers share each square's search. With `out`, every mate is stored.

    Args:
        source: A file, a run's folder, an earlier result, strings or arrays.
        all: Give every mate, and not only the first three. Over a million need `out`, and are then only stored.
        limit: Stop a square's search at this many mates. With it, order 13 is searched too.
        latin: Count every orthogonal Latin square as a mate, whatever its diagonals hold.
        normalize: The line of a mate whose symbols ascend: "diagonal" or "row". For Latin mates it is always the row.
        input_base: The lowest symbol of the squares, 0 or 1, where their symbols leave that open.
        input_format, empty: The form of a file, and its symbol for an empty cell, where the file leaves them open.

    Returns:
        A list with an answer for each square. It has `to_arrow()` and `to_pandas()` too, and with `out` the `run`.

    Example:
        >>> [found] = mates("0231310213202013")
        >>> found.mates, found.examples[0].tolist()
        (1, [[0, 3, 1, 2], [2, 1, 3, 0], [3, 0, 2, 1], [1, 2, 0, 3]])
        >>> mates("0231310213202013", latin=True)[0].mates
        2
    """
    settings = Settings(**options)
    request = checked_request(
        source, all, limit, latin, normalize, checked_reading(input_base, input_format, empty), settings
    )
    return MatesList(each_mates(request)) if settings.out is None else stored_mates(request)
