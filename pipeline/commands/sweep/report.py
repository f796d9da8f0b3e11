"""The report of a sweep: its totals, heat maps and example squares."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from magicseeds.core.loubere.explain import explain
from magicseeds.core.loubere.walk import VERDICTS, Walk
from magicseeds.core.squares.sums import line_sums

from ...display.charts import BLUE, INK, PALE, SAND, data_url, new_figure
from ...engine.result import Result
from ...store.store import Store
from ...store.survey import Survey
from .command import Sweep

UNSWEPT = -1
MAX_MARKED = 25  # cells along a side; a larger map has no markers
MAPS_PER_ROW = 3
_STYLES = (
    ("magic", BLUE, "o"),
    ("semi-magic", SAND, "x"),
    ("not magic", "#a9b2bb", "_"),
    ("incomplete", "#f3f5f7", ""),
)
_MARK_NAMES = {"o": " (dot)", "x": " (cross)", "_": " (dash)", "": ""}
MAX_EXAMPLE_ORDER = 15
MAX_COMPARED = 20_000_000  # magic squares of one order, to find how many are distinct

Columns = dict[str, np.ndarray]


def _label(axes: Axes, across: np.ndarray, down: np.ndarray) -> None:
    for axis, values in ((axes.xaxis, across), (axes.yaxis, down)):
        ticks = np.arange(0, len(values), -(-len(values) // 8))
        axis.set_ticks(ticks, values[ticks], size=8)


def verdict_figure(order: int, values: dict[str, np.ndarray], verdicts: np.ndarray) -> str:
    """Draws one dx × dy map of verdicts for each jump and start."""
    figure = new_figure(2.9)
    panels = [(s, j) for j in range(len(values["jump"])) for s in range(len(values["start"]))]
    side = max(verdicts.shape[2:])
    for axes, (s, j) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        grid = verdicts[s, j].T
        colours = ListedColormap([colour for _, colour, _ in _STYLES])
        axes.imshow(
            np.ma.masked_equal(grid, UNSWEPT), cmap=colours, vmin=0, vmax=3, origin="lower", interpolation="nearest"
        )
        handles = []
        for verdict, (name, colour, mark) in enumerate(_STYLES):
            ink = "white" if verdict == 0 else INK
            if mark and side <= MAX_MARKED:
                axes.scatter(
                    *np.nonzero(grid == verdict)[::-1], s=min(45 / side, 8) ** 2, marker=mark, c=ink, linewidths=0.8
                )
            if (verdicts == verdict).any():
                label = name + _MARK_NAMES[mark] if side <= MAX_MARKED else name
                handles.append(Patch(facecolor=colour, edgecolor=INK, label=label))
        _label(axes, values["dx"], values["dy"])
        axes.set_title(f"{values['start'][s]}, {values['jump'][j]} jump: {np.sum(grid == 0):,} magic", size=9)
        axes.set(xlabel="dx", ylabel="dy" if (s, j) == (0, 0) else "")
    figure.suptitle(f"Order {order}", x=0.01, ha="left", weight="bold")
    figure.legend(handles=handles, loc="outside upper right", ncols=len(handles), frameon=False, fontsize=9)
    return data_url(figure)


def share_figure(by_step: dict[int, np.ndarray]) -> list[str]:
    """Draws, for each order, the fraction of each step's walks that are magic."""
    images, orders = [], list(by_step)
    for first in range(0, len(orders), MAPS_PER_ROW):
        figure = new_figure(2.9)
        for panel, order in enumerate(orders[first : first + MAPS_PER_ROW], 1):
            axes = figure.add_subplot(1, MAPS_PER_ROW, panel)
            walks, magic = by_step[order].reshape(2, order, order)
            share = np.ma.masked_where(walks == 0, 100 * magic / np.maximum(walks, 1))
            image = axes.imshow(share, cmap="Blues", vmin=0, vmax=share.max() or 100, interpolation="nearest")
            _label(axes, np.arange(order), np.arange(order))
            axes.set(xlabel="step_col", ylabel="step_row", facecolor=PALE)
            title = f"Order {order}" if magic.any() else f"Order {order}: none is magic"
            axes.set_title(title, size=10, weight="bold")
            figure.colorbar(image, label="% magic", shrink=0.75)
        images.append(data_url(figure))
    return images


class _OrderSummary:
    """Accumulates what the report needs of one order."""

    def __init__(self, job: Sweep, order: int) -> None:
        self.order, self.values, self.is_extension = order, job.values(order), job.family == "extension"
        shape = [len(values) for values in self.values.values()] if self.is_extension else []
        self.verdicts = np.full(shape, UNSWEPT, np.int8)  # [start, jump, dx, dy]
        self.by_step = np.zeros((2, order * order), np.int64)  # all walks, and the magic ones
        self.magic_ids: list[np.ndarray] = []
        self.examples: dict[int, Walk] = {}
        self.by_start: Counter[tuple[str, bool, str]] = Counter()  # start, whether dx·dy is coprime to n, verdict

    def add(self, columns: Columns) -> None:
        magic = columns["magic"]
        verdicts = 3 - magic.astype(np.int8) - columns["semi_magic"] - columns["complete"]
        steps = columns["step_row"] * self.order + columns["step_col"]
        self.by_step += [np.bincount(chosen, minlength=self.order**2) for chosen in (steps, steps[magic])]
        if self.by_step[1].sum() <= MAX_COMPARED:
            self.magic_ids.append(columns["square_id"][magic])
        for verdict in set(range(len(VERDICTS))) - set(self.examples):
            # A walk that never moves makes a poor example.
            rows = np.flatnonzero((verdicts == verdict) & (columns["filled"] >= self.order))
            if len(rows):
                self.examples[verdict] = Walk(*(int(columns[name][rows[0]]) for name in Walk._fields))
        if self.is_extension:
            self.verdicts[tuple(_indices_in(values, columns[name]) for name, values in self.values.items())] = verdicts
            coprime = np.gcd(columns["dx"] * columns["dy"], self.order) == 1
            self.by_start.update(zip(columns["start"], coprime.tolist(), (VERDICTS[v] for v in verdicts), strict=True))

    def distinct_magic(self) -> int | None:
        if self.by_step[1].sum() > MAX_COMPARED:
            return None
        return len(np.unique(np.concatenate([np.empty(0, np.int64), *self.magic_ids])))


def _indices_in(values: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Returns the index in `values` of each item of `column`."""
    ascending = np.argsort(values)
    return ascending[np.searchsorted(values, column.astype(values.dtype), sorter=ascending)]


def _examples(summaries: list[_OrderSummary]) -> list[dict[str, Any]]:
    """Returns one square for each verdict, from the smallest order that has it, preferring orders from 5."""
    small = sorted(
        (summary for summary in summaries if summary.order <= MAX_EXAMPLE_ORDER),
        key=lambda summary: (summary.order < 5, summary.order),
    )
    walks = (
        next((summary.examples[verdict] for summary in small if verdict in summary.examples), None)
        for verdict in range(len(VERDICTS))
    )
    examples = []
    for explained in (explain(walk) for walk in walks if walk):
        failing = {(line.kind, line.number) for line in explained.failing_lines}
        sums = {(line.kind, line.number): line.total for line in line_sums(explained.rows)}
        examples.append({"explained": explained, "cells": explained.rows.tolist(), "failing": failing, "sums": sums})
    return examples


def page_values(job: Sweep, store: Store, survey: Survey, result: Result) -> dict[str, Any]:
    summaries = {order: _OrderSummary(job, order) for order in job.orders}
    needed = {*Walk._fields, *job.values(3), "filled", "complete", "semi_magic", "magic", "square_id"}
    for rows in store.read_rows(survey.blocks(), sorted(needed)):  # a block holds one order
        summaries[rows["order"][0].as_py()].add({name: rows[name].to_numpy() for name in needed})
    swept = [summary for summary in summaries.values() if summary.by_step.any()]
    return {
        "template": "sweep/report.html",
        "by_start": sum((summary.by_start for summary in swept), Counter[Any]()),
        "distinct": {order: summary.distinct_magic() for order, summary in summaries.items()},
        "verdict_maps": {
            summary.order: verdict_figure(summary.order, summary.values, summary.verdicts)
            for summary in swept
            if summary.is_extension
        },
        "share_maps": share_figure({summary.order: summary.by_step for summary in swept if not summary.is_extension}),
        "examples": _examples(swept),
    }
