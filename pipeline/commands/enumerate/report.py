"""The report of a dataset of seeds: the distribution of each property, and the squares with its extreme values."""

from typing import Any

import numpy as np

from magicseeds.core import published
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.core.published.bounds import Bound, Measure, best_bound
from magicseeds.core.squares.notation import from_string

from ...display.page import Comparison, Relation, compared
from ...store.store import Store
from ...store.survey import Survey
from .base import SeedsJob
from .conditions import required_by
from .distribution import CONFIDENCE, Distribution
from .results import SeedsResult
from .sample import Sample


def _how_drawn(job: SeedsJob) -> str:
    """Returns the sentence that says where a sample's rows come from."""
    if not isinstance(job, Sample):
        return "The rows come from a random sample. That run's report says how they were drawn, and from which seeds."
    return f"The rows are {job.method()}."


def _read_distributions(job: SeedsJob, store: Store, survey: Survey) -> tuple[list[Distribution], bool]:
    """Returns each property's distribution, and whether the rows are a sample with any weight other than 1."""
    found, weighted_by, has_weights = [], job.weighted_by(), False
    for name in job.own_columns():
        if name in PROPERTIES and PROPERTIES[name].value_type is not str:
            unweighted = weighted_by == "class_size" and bool(job.varying_in_class([name]))
            found.append(Distribution(name, None if unweighted else weighted_by, unweighted))
    pieces = store.read_rows(survey.blocks(), None if found else ["weight"]) if found or weighted_by == "weight" else ()
    for rows in filter(len, pieces):
        weights = job.seeds_by_row(rows) if weighted_by == "class_size" else np.ones(len(rows))
        if weighted_by == "weight":
            weights = rows["weight"].to_numpy()
            has_weights |= bool((weights != 1).any())
        for distribution in found:
            distribution.add(rows, weights)
    return [distribution for distribution in found if distribution.rows], has_weights


def _totals(job: SeedsJob, rows: int, seeds: int | None) -> list[Comparison]:
    kind, order = job.seed_kind, job.order
    figures = [compared("Normalized seeds", rows if seeds is None else seeds, published.SEEDS.get(kind), order)]
    if seeds is not None:
        figures.append(compared("Main classes", rows, published.CLASSES.get(kind), order))
    return figures


def _figures(job: SeedsJob, found: Distribution, is_whole: bool) -> list[Comparison]:
    """Returns a property's summary values. The published ones are over all the seeds of an order.

    So only the whole set has their totals, and a part of it only bounds their extremes.
    """
    name, by_class = found.name, found.weighted_by == "class_size"
    order = job.order if job.has_only_seeds() and job.seed_kind is None else None
    whole_order = order if is_whole else None
    if found.is_boolean:
        if whole_order is None or found.unweighted:
            return []
        seeds = compared("Normalized seeds", found.weights[True], published.SEEDS.get(name), order)
        classes = compared("Main classes", found.rows[True], published.CLASSES.get(name), order)
        return [seeds, classes] if by_class else [seeds]
    at_most: Relation = "equal" if is_whole else "at most"
    at_least: Relation = "equal" if is_whole else "at least"

    def bound(measure: Measure) -> Bound | None:
        return best_bound(name, measure, order) if order else None

    figures = [
        compared(
            "Distinct values", len(found.rows), published.DISTINCT_VALUES.get(name), order, at_most, bound("values")
        ),
        compared("Least", min(found.rows), published.MINIMUM.get(name), order, at_least, bound("least")),
        compared("Most", max(found.rows), published.MAXIMUM.get(name), order, at_most, bound("most")),
    ]
    if name == "mates" and not found.is_sample:
        mated, pairs = found.weights.total() - found.weights[0], found.mean() * found.weights.total()
        noun = "Seeds" if job.has_only_seeds() else "Squares"
        figures.append(compared(f"{noun} with a mate", mated, published.SEEDS_WITH_A_MATE, whole_order))
        figures.append(compared("Ordered pairs", pairs, published.ORTHOGONAL_PAIRS, whole_order))
        if by_class:
            mated = found.rows.total() - found.rows[0]
            figures.append(compared("Main classes with a mate", mated, published.CLASSES_WITH_A_MATE, whole_order))
    return figures


def page_values(job: SeedsJob, store: Store, survey: Survey, result: SeedsResult) -> dict[str, Any]:
    found, has_weights = _read_distributions(job, store, survey)
    is_whole = job.covers_all_seeds() and result.complete
    return {
        "template": "enumerate/report.html",
        "condition": job.condition(),
        "required": required_by(job.condition()),
        "how_drawn": _how_drawn(job) if job.weighted_by() == "weight" else None,
        "has_weights": has_weights,
        "confidence": f"{CONFIDENCE:.0%}",
        "totals": _totals(job, result.rows, result.seeds) if is_whole else [],
        "distributions": found,
        "figures_of": {each.name: _figures(job, each, is_whole) for each in found},
        "samples": [
            (f"Square {number:,}", from_string(row["square"]).tolist()) for number, row in store.sample_rows(survey)
        ],
    }
