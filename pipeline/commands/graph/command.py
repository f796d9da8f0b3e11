"""The function `graph`."""

from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from typing import Unpack

import pyarrow as pa

from magicseeds.core.properties.mates import MAX_ORDER

from ... import checks
from ...display.progress import show_progress
from ...engine.inputs import Spool
from ...engine.rounds import check_settings, run_rounds
from ...errors import InputError
from ...formats.columns import square_column
from ...formats.reading.reader import ReadSettings
from ...options import Location, SourceOptions, with_options
from ..sources import Source, batches_up_to, checked_options, latin_symbols, name_of
from .job import GraphSearch
from .result import GraphResult, checked_graphml
from .steps import START, WORK, work_of

_STARTS_PER_UNIT = 2000  # it defines stored blocks, so never retune it


def _spool_starts(job: GraphSearch, source: Source, reading: ReadSettings, spool: Spool, shown: bool) -> GraphSearch:
    """Splits the source into the units of the first round, and returns the job with its input fields filled in."""
    digest, order, count, held = sha256(), 0, 0, WORK.empty_table()
    for batch in batches_up_to(MAX_ORDER, "a graph", source, reading, shown):
        if (own := batch.values.shape[1]) != (order := order or own):
            raise InputError(f"{batch.locations[0]}: it has order {own}, but the squares before it have order {order}")
        seeds = latin_symbols(batch, reading.base, diagonals=True)
        digest.update(seeds.tobytes())
        held, count = pa.concat_tables([held, work_of(START, square_column(seeds))]), count + len(seeds)
        while len(held) > _STARTS_PER_UNIT:
            spool.add_unit([held[:_STARTS_PER_UNIT]])
            held = held[_STARTS_PER_UNIT:]
    spool.add_unit([held])
    return replace(job, order=order, digest=digest.hexdigest(), squares=count)


@with_options
def graph(
    source: Source,
    *,
    relatives: bool = False,
    limit: int | None = None,
    graphml: Location | None = None,
    **options: Unpack[SourceOptions],
) -> GraphResult:
    """Finds the main classes that are reached from some seeds through mates, and how they are linked.

    A node is a main class that has a mate. An edge joins two classes if a seed of one is orthogonal to a seed of the
    other. The search works in rounds, so it cannot take `part`.

    Args:
        source: The seeds to start from, of one order up to 12: a file, a run's folder, a result, strings or arrays.
        relatives: Also add each relative that has a mate: a seed made of the same Latin square, with other diagonals.
        limit: Stop at this many classes.
        graphml: Also write the graph to this file, as GraphML.

    Returns:
        The totals. `to_arrow()` gives the classes, `edge_table()` the edges, and `to_networkx()` both.

    Example:
        >>> found = graph(enumerate_seeds(7, classes=True, where="mates > 0"))
        >>> found.classes, found.loops, found.largest_set
        (5, 5, 4)
    """
    settings, reading = checked_options(options)
    check_settings(settings)
    job = GraphSearch(checks.boolean("relatives", relatives), checks.limit(limit), source_name=name_of(source))
    if graphml is not None:
        checked_graphml(graphml)
    with closing(Spool()) as spool:
        job = _spool_starts(job, source, reading, spool, settings.progress)
        result = run_rounds(job, settings, spool, len(spool))
    if graphml is not None:
        with show_progress(f"Writing {graphml}", shown=settings.progress):
            result.write_graphml(graphml)
    return result
