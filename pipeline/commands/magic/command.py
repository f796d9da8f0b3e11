"""The function `magic`, which validates its arguments and builds one square or many."""

import re
from typing import Unpack, cast

import numpy as np

from magicseeds.core.magic.labellings import Wanted
from magicseeds.core.squares.sums import check_sums

from ... import checks
from ...display.amounts import pluralize
from ...engine.run import OnRows, run_job
from ...errors import InputError, RunError
from ...formats.reading.reader import Reading
from ...options import RunOptions, Settings, with_options
from ..loubere.command import MAX_WALKED_ORDER
from ..sources import Source, checked_reading
from .job import MagicListing, MagicResult, PoolInputs
from .pools import build_pool, default_pairs, given_pairs, refuse_too_many
from .single import CLASSICAL_ORDERS, METHODS, MagicSquare, from_order, from_pair, from_source, randomized

MAX_SAMPLE = 10**12
MAX_UNSTORED, MAX_STORED = 10**11, 10**15  # squares; the first limit is about a day's work
MAX_CELLS_IN_MEMORY = 10**9


def _checked_wanted(where: str | None) -> Wanted:
    if where is None:
        return Wanted()
    words = re.split(r"\s*(?:,|&+|\band\b)\s*", str(where).strip().lower())
    return Wanted(**{checks.choice("condition on magic squares", word, Wanted._fields): True for word in words})


def _checked_inputs(job: MagicListing, source: Source | None, reading: Reading, progress: bool) -> PoolInputs:
    supply = default_pairs(job) if source is None else given_pairs(source, job.order or None, reading, progress)
    inputs = build_pool(job, supply, progress)
    job, conditions = inputs.job, " and ".join(job.wanted().names())
    if job.sample and job.choices == 0:
        raise InputError(
            f"no labelling of {job.origin} makes a square that is {conditions}: give other pairs as `source`"
        )
    if job.sample and job.sample > job.choices:
        squares = pluralize(job.choices, f"{conditions} magic square".strip())
        raise InputError(f"the labellings of {job.origin} make only {squares}: take a smaller `sample`, or `all`")
    return inputs


def _make_many(inputs: PoolInputs, settings: Settings, on_rows: OnRows | None) -> MagicResult:
    job = inputs.job
    if job.size() > (MAX_STORED if settings.out else MAX_UNSTORED):
        refuse_too_many(job)
    if settings.out is None and on_rows is None and job.size() * job.order**2 > MAX_CELLS_IN_MEMORY:
        raise InputError(f"{job.size():,} magic squares are too many to hold in memory: give a folder as `out`")
    return cast(MagicResult, run_job(job, settings, inputs, on_rows))


def _checked(built: MagicSquare) -> MagicSquare:
    if not ((sums := check_sums(built.rows)).normal and sums.magic):
        raise RunError(f"the square that the method {built.method} built is not magic")
    return built


@with_options
def magic(
    order: int | None = None,
    *,
    method: str = "auto",
    source: Source | None = None,
    input_base: int | None = None,
    input_format: str = "auto",
    empty: str | None = None,
    seed: int | None = None,
    all: bool = False,
    sample: int | None = None,
    limit: int | None = None,
    where: str | None = None,
    on_rows: OnRows | None = None,
    **options: Unpack[RunOptions],
) -> MagicSquare | MagicResult:
    """Builds a magic square of the numbers 1 to n², and checks it. With `all`, `sample` or `limit` it makes many.

    Args:
        order: From 1 to 2001, but not 2. For many squares it is at most 100. With `source` it may be left out.
        method: "seeds", "loubere", "lux" or "complement". "auto" takes seeds where a formula gives them, and
            otherwise the classical method of the order. Many squares are always made of seeds.
        source: A pair of orthogonal seeds to build on, or one seed to find a mate for. For many squares it may
            have any number of pairs, as a run of `pairs` has.
        input_base: The lowest symbol of those seeds, 0 or 1, if that is ambiguous.
        input_format, empty: The file's format, and its symbol for an empty cell, if they cannot be detected.
        seed: The random seed. Each number gives a different square or sample.
        all: Make every labelling (renaming of the symbols) of every pair. Past order 8 it uses one constructed pair,
            or `source`.
        sample: Draw this many different squares at random. From order 8 on it uses that one pair, or `source`.
        limit: Stop after this many squares.
        where: Make only squares that are "pandiagonal", "associative", or "pandiagonal and associative".
        on_rows: A function that gets the squares as they are made, as in `enumerate_seeds`.

    Returns:
        One square has its `rows`, and the two `seeds` that make it, if any do. Many are a result with `len`,
        `to_arrow()`, `to_pandas()` and `to_numpy()`, which says in `made_from` which pairs they come from.

    Example:
        >>> square = magic(5)
        >>> square.method, square.rows.sum(axis=0).tolist()
        ('seeds', [65, 65, 65, 65, 65])
        >>> magic(4, all=True, where="pandiagonal").to_numpy().shape
        (128, 4, 4)
    """
    method = checks.choice("method", method, ("auto", *METHODS))
    order = None if order is None else checks.integer("order", order, 1, MAX_WALKED_ORDER)
    settings = Settings(**options)
    sample = None if sample is None else checks.integer("sample", sample, 1, MAX_SAMPLE)
    is_many = checks.boolean("all", all) or sample is not None or limit is not None
    if order is None and source is None:
        raise InputError("give an order, or a seed with `source`")
    if method in CLASSICAL_ORDERS and source is not None:
        raise InputError(f"the method {method} takes no seeds: leave out `source` or `method`")
    if method in CLASSICAL_ORDERS and (is_many or where is not None):
        raise InputError(f"the method {method} builds just one square: only seeds give a choice of many")
    if all and sample:
        raise InputError("give only one of `all` and `sample`")
    if is_many and seed is not None and not sample:
        raise InputError("`seed` picks one square or a `sample`, but `all` and `limit` take them in sequence")
    if not is_many and (on_rows is not None or settings.out or settings.needs_dask or not settings.runs_whole_job):
        raise InputError("a single square is not stored or run on a cluster: give `all`, `sample` or `limit` for many")
    reading, progress = checked_reading(input_base, input_format, empty), settings.progress
    wanted, random_seed = _checked_wanted(where), checks.random_seed(seed)
    if is_many:
        job = MagicListing(order or 0, *wanted, sample, random_seed, checks.limit(limit))
        return _make_many(_checked_inputs(job, source, reading, progress), settings, on_rows)
    if where is not None:
        job = MagicListing(order or 0, *wanted, sample=1, seed=random_seed)
        [square] = _make_many(_checked_inputs(job, source, reading, progress), settings, None).to_numpy()
        return _checked(from_pair(*np.divmod(square - 1, len(square))))
    built = from_order(order or 0, method) if source is None else from_source(source, order, reading, progress)
    return _checked(built if seed is None else randomized(built, random_seed))
