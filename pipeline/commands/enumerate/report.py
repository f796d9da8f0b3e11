"""The report of a dataset of seeds: the distribution of each property, and the squares with its extreme values."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from matplotlib.ticker import MaxNLocator, SymmetricalLogLocator

from magicseeds.core import published
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.core.squares.notation import from_string

from ...display.charts import BLUE, data_url, new_figure
from ...display.page import Comparison, Relation, compared
from ...store.store import Store
from ...store.survey import Survey
from .base import SeedsJob, SeedsResult

_LONG_TAIL_RATIO = 12  # a maximum this many times the mean gets a logarithmic axis


@dataclass
class Distribution:
    """A histogram of one property, with the first square that has each value."""

    name: str
    weighted_by: str | None
    unweighted: bool  # the rows are classes, but the property can differ within a class
    rows: Counter[int] = field(default_factory=Counter)  # by value
    weights: Counter[int] = field(default_factory=Counter)
    first_square: dict[int, str] = field(default_factory=dict)

    @property
    def is_boolean(self) -> bool:
        return PROPERTIES[self.name].value_type is bool

    def add(self, rows: pa.Table, row_weights: np.ndarray | None) -> None:
        column = rows[self.name].to_numpy()
        values, firsts, indices, times = np.unique(column, return_index=True, return_inverse=True, return_counts=True)
        weights = np.bincount(indices, row_weights) if self.weighted_by else times
        for value, first, count, weight in zip(values.tolist(), firsts, times.tolist(), weights.tolist(), strict=True):
            self.rows[value] += count
            self.weights[value] += weight
            self.first_square.setdefault(value, rows["square"][first].as_py())

    def mean(self) -> float:
        return sum(value * weight for value, weight in self.weights.items()) / self.weights.total()

    def record_holders(self) -> list[tuple[str, int, list[list[int]]]]:
        records = {True: "An example"} if self.is_boolean else {min(self.rows): "Least", max(self.rows): "Most"}
        held = [(title, value) for value, title in records.items() if value in self.first_square]
        return [(title, value, from_string(self.first_square[value]).tolist()) for title, value in held]

    def figure(self) -> str:
        figure = new_figure(2.4, 5)
        axes = figure.subplots()
        values, shares = list(self.weights), np.array(list(self.weights.values())) / self.weights.total()
        axes.vlines(values, shares.min() / 3, shares, color=BLUE, linewidth=1)
        axes.plot(values, shares, "o", color=BLUE, markersize=3)
        axes.set(xlabel=self.name, ylabel=f"share of {'seeds' if self.weighted_by else 'rows'}", yscale="log")
        axes.set_ylim(bottom=shares.min() / 3)
        if max(values) > _LONG_TAIL_RATIO * (self.mean() + 1):  # on a linear axis, most points would overlap
            axes.set_xscale("symlog", linthresh=1, linscale=0.3)
            axes.set_xlim(min(values) - 0.5, 1.2 * max(values))
            axes.xaxis.set(major_locator=SymmetricalLogLocator(base=10, linthresh=1, subs=(1, 2, 5)))
            axes.xaxis.set(major_formatter="{x:,.0f}")
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return data_url(figure)


def distributions(job: SeedsJob, store: Store, survey: Survey) -> list[Distribution]:
    found, weighted_by = [], job.weighted_by()
    for name in job.own_columns():
        if name in PROPERTIES and PROPERTIES[name].value_type is not str:
            unweighted = weighted_by == "class_size" and bool(job.varying_in_class([name]))
            found.append(Distribution(name, None if unweighted else weighted_by, unweighted))
    for rows in store.read_rows(survey.blocks()) if found else ():
        weights = rows["weight"].to_numpy() if weighted_by == "weight" else None
        if weighted_by == "class_size":
            weights = job.seeds_by_row(rows)
        for distribution in found:
            distribution.add(rows, weights)
    return [distribution for distribution in found if distribution.rows]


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
    figures = [
        compared("Distinct values", len(found.rows), published.DISTINCT_VALUES.get(name), order, at_most),
        compared("Least", min(found.rows), published.MINIMUM.get(name), order, at_least),
        compared("Most", max(found.rows), published.MAXIMUM.get(name), order, at_most),
    ]
    if name == "mates" and found.weighted_by != "weight":
        mated, pairs = found.weights.total() - found.weights[0], found.mean() * found.weights.total()
        noun = "Seeds" if job.has_only_seeds() else "Squares"
        figures.append(compared(f"{noun} with a mate", mated, published.SEEDS_WITH_A_MATE, whole_order))
        figures.append(compared("Ordered pairs", pairs, published.ORTHOGONAL_PAIRS, whole_order))
        if by_class:
            mated = found.rows.total() - found.rows[0]
            figures.append(compared("Main classes with a mate", mated, published.CLASSES_WITH_A_MATE, whole_order))
    return figures


def page_values(job: SeedsJob, store: Store, survey: Survey, result: SeedsResult) -> dict[str, Any]:
    found = distributions(job, store, survey)
    is_whole = job.covers_all_seeds() and result.complete
    return {
        "template": "enumerate/report.html",
        "condition": job.condition(),
        "totals": _totals(job, result.rows, result.seeds) if is_whole else [],
        "distributions": found,
        "figures_of": {each.name: _figures(job, each, is_whole) for each in found},
        "samples": [
            (f"Square {number:,}", from_string(row["square"]).tolist()) for number, row in store.sample_rows(survey)
        ],
    }
