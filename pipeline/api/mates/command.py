"""Searches the squares that need it: here and now, or as a stored run."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple, Unpack, cast

import numpy as np

from magicseeds.core.properties.mate_search import MateSearch, may_be_long

from ...arguments import checks
from ...arguments.options import RunOptions, Settings, with_options
from ...display.progress import show_progress
from ...errors import InputError
from ...formats.columns import runs_of_one_order
from ...formats.reading.reader import Reading
from ...jobs.magic.mates import MateListing, MatesResult, spooled
from ...jobs.spool import Spool
from ...runner.mates import found_in_pieces
from ..common.sources import Source, checked_reading, name_of
from .answers import Mates, MatesList
from .first_look import Look, first_looks

EXAMPLES = 3
MOST_SHOWN = 1_000_000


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
    if settings.out is None and (settings.needs_dask or not settings.is_whole):
        raise InputError("a cluster or a `part` needs `out`: without it, the whole search runs on this machine")
    shown = MOST_SHOWN + 1 if checks.switch("all", all) else EXAMPLES
    return Request(first_looks(source, reading, job), job, shown, settings)


def _refuse_too_many(where: str, shown: int) -> None:
    if shown > MOST_SHOWN:
        raise InputError(
            f"{where}: over {MOST_SHOWN:,} mates are too many to show: set a `limit`, or store them with `out`"
        )


def _searched(look: Look, request: Request) -> Mates:
    answer, job, settings = look.so_far, request.job, request.settings
    found, done, is_over, examples = 0, 0.0, False, [answer.examples]
    search = MateSearch(look.square, job.latin)
    pieces = found_in_pieces(search, lambda: found < request.shown, settings.workers)
    title = f"{sum(map(len, search.lists)):,} transversals"
    is_long = settings.progress and may_be_long(answer.order, job.latin)
    try:
        with closing(pieces), show_progress(title, "mates", shown=is_long) as progress:
            for piece in pieces:
                taken = min(piece.number, job.limit - found) if job.limit else piece.number
                if piece.mates is not None and found < request.shown:
                    examples.append(job.in_normal_form(piece.mates[: min(taken, request.shown - found)]))
                found, done, is_over = found + taken, done + piece.share, piece.is_last and taken == piece.number
                progress.update(max(done, found / job.limit) if job.limit else done, found)
                _refuse_too_many(answer.where, min(found, request.shown))
                if found == job.limit:
                    break
    except KeyboardInterrupt:
        so_far = "%s: %s mates so far, in %.2f%% of the search."
        logging.getLogger("magicseeds").info(so_far, answer.where, found, 100 * done)
        raise
    return replace(answer, mates=found, complete=is_over, examples=np.concatenate(examples))


def each_mates(request: Request) -> Iterator[Mates]:
    return (_searched(look, request) if look.needs_search else look.so_far for look in request.looks)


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
            if len(shown) > MOST_SHOWN:
                notice = "%s: over %s mates are too many to show, so here are the first %d. All of them are stored."
                logging.getLogger("magicseeds").info(notice, answer.where, f"{MOST_SHOWN:,}", EXAMPLES)
                shown = shown[:EXAMPLES]
            answers[place] = replace(answer, mates=counts[place], complete=is_over, examples=shown.astype(np.int64))


def stored_mates(request: Request) -> MatesList:
    from ...runner.run import run_job  # a search without `out` need not load the store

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
