"""`enumerate`."""

from collections.abc import Iterator
from typing import TypedDict, Unpack, cast

import numpy as np

from magicseeds.core.errors import InputError

from .. import checks
from ..amounts import roughly, size_in_words
from ..jobs.columns import squares_of
from ..jobs.listing import Listing, SeedsResult
from ..jobs.stream import stream
from ..options import RunOptions, settings_from, split_options
from ..runner.run import run_job
from .given import Given, order_and_given

MOST_STREAMED = 10**11  # rows: about a day's worth


class Selection(TypedDict, total=False):
    """Which seeds to list."""

    all: bool  # every labelling, and not only the normalized seeds
    given: Given  # a file, or rows with -1 for an empty cell
    input_base: int | None
    limit: int | None


class ListingOptions(Selection, RunOptions, total=False):
    pass


def listing_job(order: int | None, **selection: Unpack[Selection]) -> Listing:
    for key in selection:
        checks.choice("option", key, Selection.__annotations__)
    order, given = order_and_given(order, selection.get("given"), selection.get("input_base"))
    limit = selection.get("limit")
    return Listing(
        order,
        all_labellings=checks.switch("all", selection.get("all", False)) and given is None,
        given=given,
        limit=None if limit is None else checks.whole("limit", limit, 1, 10**15),
    )


def check_streamable(job: Listing) -> None:
    if (rows := job.estimated_rows()) > MOST_STREAMED:
        raise InputError(
            f"{job.describe()} would list about {roughly(rows)} seeds, {size_in_words(job.estimated_bytes())} "
            "even as Parquet: narrow it with --limit or --given"
        )


def enumerate_seeds(order: int | None = None, **options: Unpack[ListingOptions]) -> SeedsResult:
    """Writes seeds, in the search order, to a Parquet dataset in the folder `out`."""
    selection, running = split_options(options, Selection)
    job = listing_job(order, **selection)
    settings = settings_from(running, limited=job.limit is not None)
    if settings.out is None:
        raise InputError("enumerate needs a folder as out here; iter_seeds gives the seeds as arrays")
    return cast(SeedsResult, run_job(job, settings))


def iter_seeds(order: int | None = None, **selection: Unpack[Selection]) -> Iterator[np.ndarray]:
    """The same seeds without a cluster or a folder, as arrays of shape (k, n, n)."""
    job = listing_job(order, **selection)
    return (squares_of(piece["square"], job.order) for piece in stream(job))
