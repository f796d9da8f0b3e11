"""How a dataset's properties are distributed, and which squares hold their records."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from matplotlib.ticker import MaxNLocator, SymmetricalLogLocator

from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.core.squares.notation import from_string

from ..jobs.seeds.base import SeedsJob
from ..store.store import Store
from ..store.survey import Survey
from .figures import BLUE, embedded, new_figure

_LONG_TAIL = 12


@dataclass
class Distribution:
    name: str
    weighted_by: str | None
    unweighted: bool  # its rows stand for classes, but it can differ within one
    rows: Counter[int] = field(default_factory=Counter)  # by value
    weights: Counter[int] = field(default_factory=Counter)
    first_square: dict[int, str] = field(default_factory=dict)

    @property
    def is_switch(self) -> bool:
        return PROPERTIES[self.name].kind is bool

    def add(self, rows: pa.Table, row_weights: np.ndarray | None) -> None:
        column = rows[self.name].to_numpy()
        values, firsts, places, times = np.unique(column, return_index=True, return_inverse=True, return_counts=True)
        weights = np.bincount(places, row_weights) if self.weighted_by else times
        for value, first, count, weight in zip(values.tolist(), firsts, times.tolist(), weights.tolist(), strict=True):
            self.rows[value] += count
            self.weights[value] += weight
            self.first_square.setdefault(value, rows["square"][first].as_py())

    def mean(self) -> float:
        return sum(value * weight for value, weight in self.weights.items()) / self.weights.total()

    def record_holders(self) -> list[tuple[str, int, list[list[int]]]]:
        records = {True: "An example"} if self.is_switch else {min(self.rows): "Least", max(self.rows): "Most"}
        held = [(title, value) for value, title in records.items() if value in self.first_square]
        return [(title, value, from_string(self.first_square[value]).tolist()) for title, value in held]

    def figure(self) -> str:
        figure = new_figure(2.4)
        axes = figure.subplots()
        values, shares = list(self.weights), np.array(list(self.weights.values())) / self.weights.total()
        axes.vlines(values, shares.min() / 3, shares, color=BLUE, linewidth=1)
        axes.plot(values, shares, "o", color=BLUE, markersize=3)
        axes.set(xlabel=self.name, ylabel=f"share of {'seeds' if self.weighted_by else 'rows'}", yscale="log")
        axes.set_ylim(bottom=shares.min() / 3)
        if max(values) > _LONG_TAIL * (self.mean() + 1):  # on an even scale, most values would be one blob
            axes.set_xscale("symlog", linthresh=1, linscale=0.3)
            axes.set_xlim(min(values) - 0.5, 1.2 * max(values))
            axes.xaxis.set(major_locator=SymmetricalLogLocator(base=10, linthresh=1, subs=(1, 2, 5)))
            axes.xaxis.set(major_formatter="{x:,.0f}")
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return embedded(figure)


def distributions(store: Store, survey: Survey) -> list[Distribution]:
    assert isinstance(store.job, SeedsJob)
    found, weighted_by = [], store.job.weighted_by()
    for name in store.job.schema().names:
        if name in PROPERTIES and PROPERTIES[name].kind is not str:
            unweighted = weighted_by == "class_size" and bool(store.job.varying([name]))
            found.append(Distribution(name, None if unweighted else weighted_by, unweighted))
    for rows in store.read_rows(survey.blocks()) if found else ():
        weights = rows["weight"].to_numpy() if weighted_by == "weight" else None
        if weighted_by == "class_size":
            weights = store.job.seeds_by_row(rows)
        for distribution in found:
            distribution.add(rows, weights)
    return [distribution for distribution in found if distribution.rows]
