"""`enumerate`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack, cast

import numpy as np

from magicseeds.core.errors import InputError

from ..arguments import checks
from ..arguments.options import RunOptions, settings_from, split_options
from ..display.amounts import roughly, size_in_words
from ..formats.columns import squares_of
from ..jobs.seeds.base import SeedsResult
from ..jobs.seeds.listing import ClassListing, Enumeration, Listing
from ..jobs.seeds.sample import Sample
from ..jobs.stream import stream
from ..runner.run import run_job
from .datasets import Columns, check_local, checked_columns, in_memory
from .given import order_and_given
from .sources import Source

MOST_SEARCHED = 10**11  # rows, where no disk bounds them: about a day's worth
LARGEST_SAMPLE = 10**9


class Selection(Columns, total=False):
    """Which seeds to list."""

    all: bool  # every labelling, and not only the normalized seeds
    classes: bool  # one seed of each main class
    sample: int | None  # this many random seeds
    seed: int | None  # of the sample's random numbers
    given: Source | None  # a file, or rows with -1 for an empty cell
    input_base: int | None
    limit: int | None
    normalize: str  # "diagonal" or "row": the line that ascends


class ListingOptions(Selection, RunOptions, total=False):
    pass


def _plain_job(order: int | None, selection: Selection) -> Enumeration:
    order, given = order_and_given(order, selection.get("given"), selection.get("input_base"))
    every, classes = (checks.switch(name, selection.get(name, False)) for name in ("all", "classes"))
    by_row = checks.choice("normal form", selection.get("normalize", "diagonal"), ("diagonal", "row")) == "row"
    size, seed = selection.get("sample"), selection.get("seed")
    if every + classes + (size is not None) > 1:
        raise InputError("give only one of --all, --classes and --sample")
    if classes and given:
        raise InputError("--classes cannot go with --given: a main class does not keep to the given cells")
    if by_row and (every or given):
        raise InputError("--normalize renames the symbols, so it cannot go with --all or --given")
    if size is None:
        kind = ClassListing if classes else Listing
        return kind(order, all_labellings=every and not given, given=given, by_first_row=by_row)
    size, seed = checks.whole("sample", size, 1, LARGEST_SAMPLE), checks.seed(seed)
    sample = Sample(order, given=given, by_first_row=by_row, size=size, seed=seed)
    if not sample.cap():
        lack = "the square has no completions, or too few to find at random" if given else f"order {order} has no seeds"
        raise InputError(f"there is nothing to sample: {lack}")
    return sample


def listing_job(order: int | None, **selection: Unpack[Selection]) -> Enumeration:
    for key in selection:
        checks.choice("option", key, Selection.__annotations__)
    limit = None if selection.get("limit") is None else checks.whole("limit", selection["limit"], 1, 10**15)
    job = _plain_job(order, selection)
    properties, where = checked_columns(selection, job.own_columns())
    job = replace(job, limit=limit, properties=properties, where=where)
    if where:
        check_searchable(job)
    return job


def check_searchable(job: Enumeration) -> None:
    if (rows := job.estimated_rows()) > MOST_SEARCHED:
        size = "" if job.where else f", {size_in_words(job.estimated_bytes())} even as Parquet"
        raise InputError(
            f"{job.describe()} would go through about {roughly(rows)} seeds{size}: "
            "narrow it with --limit, --sample or --given"
        )


def enumerate_seeds(order: int | None = None, **options: Unpack[ListingOptions]) -> SeedsResult:
    """Writes seeds to a Parquet dataset in the folder `out`. Without one, the result holds them as `columns`."""
    selection, running = split_options(options, Selection)
    job = listing_job(order, **selection)
    settings = settings_from(running, limited=job.limit is not None)
    if settings.out is not None:
        return cast(SeedsResult, run_job(job, settings))
    check_local(settings)
    check_searchable(job)
    return in_memory(job, settings)


def iter_seeds(order: int | None = None, **selection: Unpack[Selection]) -> Iterator[np.ndarray]:
    """The same seeds as they are found, in arrays of shape (k, n, n)."""
    job = listing_job(order, **selection)
    return (squares_of(piece["square"], job.order) for piece in stream(job))
