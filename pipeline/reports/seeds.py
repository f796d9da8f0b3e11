"""The report of a dataset of seeds."""

from typing import Any

from magicseeds.core import published
from magicseeds.core.squares.notation import from_string

from ..jobs.seeds.base import SeedsJob
from ..jobs.seeds.result import SeedsResult
from ..store.store import Store
from ..store.survey import Survey
from .comparison import Compared, compared
from .distributions import Distribution, distributions
from .samples import sample_rows


def _totals(job: SeedsJob, rows: int, seeds: int | None) -> list[Compared]:
    kind, order = job.seed_kind, job.order
    figures = [compared("Normalized seeds", rows if seeds is None else seeds, published.SEEDS[kind], order)]
    if seeds is not None:
        figures.append(compared("Main classes", rows, published.CLASSES.get(kind), order))
    return figures


def _figures(found: Distribution, order: int | None) -> list[Compared]:
    """Without an order, nothing is compared."""
    name, by_class = found.name, found.weighted_by == "class_size"
    if found.is_switch:
        if order is None or found.unweighted:
            return []
        seeds = compared("Normalized seeds", found.weights[True], published.SEEDS.get(name), order)
        classes = compared("Main classes", found.rows[True], published.CLASSES.get(name), order)
        return [seeds, classes] if by_class else [seeds]
    figures = [
        compared("Distinct values", len(found.rows), published.DISTINCT_VALUES.get(name), order),
        compared("Least", min(found.rows), published.LEAST.get(name), order),
        compared("Most", max(found.rows), published.MOST.get(name), order),
    ]
    if name == "mates" and found.weighted_by != "weight":
        mated, pairs = found.weights.total() - found.weights[0], found.mean() * found.weights.total()
        figures.append(compared("Seeds with a mate", mated, published.SEEDS_WITH_A_MATE, order))
        figures.append(compared("Ordered pairs", pairs, published.ORTHOGONAL_PAIRS, order))
        if by_class:
            with_a_mate = found.rows.total() - found.rows[0]
            figures.append(compared("Main classes with a mate", with_a_mate, published.CLASSES_WITH_A_MATE, order))
    return figures


def findings(store: Store, survey: Survey, result: SeedsResult) -> dict[str, Any]:
    job, found = store.job, distributions(store, survey)
    assert isinstance(job, SeedsJob)
    is_whole = job.is_whole() and result.complete
    order_to_compare = job.order if is_whole and job.seed_kind is None else None  # those figures are of all seeds
    return {
        "totals": _totals(job, result.rows, result.seeds) if is_whole else [],
        "distributions": found,
        "figures_of": {each.name: _figures(each, order_to_compare) for each in found},
        "samples": [
            (f"Row {number:,}", from_string(row["square"]).tolist()) for number, row in sample_rows(store, survey)
        ],
    }
