"""The function `spectrum`."""

from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from typing import Unpack

import numpy as np

from magicseeds.core.spectra.goal import MAX_ORDER_WITH_A_MATE, MAX_ORDERS, MIN_ORDER, Goal
from magicseeds.core.squares.notation import MAX_STRING_ORDER

from ... import checks
from ...choices import SpectrumProperty
from ...engine.inputs import Spool
from ...engine.rounds import check_settings, run_rounds
from ...errors import InputError
from ...formats.reading.reader import ReadSettings
from ...options import SourceOptions, with_options
from ..sources import Source, batches_up_to, checked_options, latin_symbols, name_of
from .job import SpectrumSearch
from .result import SpectrumResult
from .rows import starts_as_rows
from .schedule import default_squares, starts_per_unit

MAX_SQUARES = 10**15


def _checked_goal(order: object, name: object, with_mate: object) -> Goal:
    name = checks.choice("property", str(name).lower().replace("-", "_").replace(" ", "_"), MAX_ORDERS)
    highest, advice = MAX_ORDERS[name], f" (for {name})"
    if checks.boolean("with_mate", with_mate) and highest > MAX_ORDER_WITH_A_MATE:
        highest, advice = MAX_ORDER_WITH_A_MATE, " (with `with_mate`)"
    return Goal(checks.integer("order", order, MIN_ORDER, highest, advice), name, bool(with_mate))


def _spool_starts(
    job: SpectrumSearch, source: Source, reading: ReadSettings, spool: Spool, shown: bool
) -> SpectrumSearch:
    """Splits the source into the units of the first round, and returns the job with its input fields filled in."""
    digest, count, size = sha256(), 0, starts_per_unit(job.goal())
    held = np.empty((0, job.order, job.order), np.int8)
    for batch in batches_up_to(MAX_STRING_ORDER, "a spectrum", source, reading, shown):
        if (order := batch.values.shape[1]) != job.order:
            raise InputError(f"{batch.locations[0]}: the square has order {order}, not {job.order}")
        squares = latin_symbols(batch, reading.base, diagonals=False)
        digest.update(squares.tobytes())
        held, count = np.concatenate([held, squares]), count + len(squares)
        while len(held) >= size:
            spool.add_unit([starts_as_rows(len(spool), held[:size])])
            held = held[size:]
    if len(held):
        spool.add_unit([starts_as_rows(len(spool), held)])
    return replace(job, starts=count, digest=digest.hexdigest(), source_name=name_of(source))


@with_options
def spectrum(
    order: int,
    property: SpectrumProperty,
    *,
    squares: int | None = None,
    seed: int | None = None,
    source: Source | None = None,
    with_mate: bool = False,
    **options: Unpack[SourceOptions],
) -> SpectrumResult:
    """Searches for the values that a property takes on the seeds of an order, and keeps one seed for each.

    It finds the extremes among symmetric squares, which random seeds never reach. Its figures are bounds, which anyone
    can check from the seeds. The search works in rounds, so it cannot take `part`.

    Args:
        order: From 4 to 36 for intercalates, to 14 for either kind of transversals, and to 11 for mates.
        property: "intercalates", "transversals", "diagonal_transversals" or "mates".
        squares: About how many Latin squares to evaluate. The default takes one core a minute or a few.
        seed: The random seed. The default is 0, and another gives another search.
        source: Latin squares to start from too: a file, a run's folder, a result, strings or arrays. The value of each
            seed among them is kept, so this goes on from an earlier search.
        with_mate: Keep only seeds that have an orthogonal mate, up to order 12.

    Returns:
        The figures, and the published ones. `to_arrow()` gives each value with its seed, and `to_oeis_list()` a text.

    Example:
        >>> found = spectrum(7, "transversals", squares=50_000)
        >>> found.values, found.least, found.most, found.published.values
        (32, 7, 133, 32)
    """
    settings, reading = checked_options(options)
    check_settings(settings)
    goal = _checked_goal(order, property, with_mate)
    squares = default_squares(goal) if squares is None else checks.integer("squares", squares, 1, MAX_SQUARES)
    job = SpectrumSearch(*goal, squares, checks.random_seed(seed))
    with closing(Spool()) as spool:
        if source is not None:
            job = _spool_starts(job, source, reading, spool, settings.progress)
        if not job.starts:
            for work in job.new_frontier().next_round():
                spool.add_unit([work])
        return run_rounds(job, settings, spool, len(spool))
