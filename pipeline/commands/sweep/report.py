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
from ...store.store import Store
from ...store.survey import Survey
from .command import Sweep, SweepResult

UNSWEPT = -1
MAX_MARKED = 25  # cells along a side; a larger map has no markers
_TOTALS = ("order", "walks", "complete", "semi_magic", "magic", "pandiagonal", "associative", "mispredicted")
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


def verdict_figure(title: str, values: dict[str, np.ndarray], verdicts: np.ndarray) -> str:
    """Draws one jump's dx × dy map of verdicts for each start. `verdicts` is indexed by start, dx and dy."""
    figure, side = new_figure(3.1), max(verdicts.shape[1:])
    colours = ListedColormap([colour for _, colour, _ in _STYLES])
    panels = figure.subplots(1, len(verdicts), squeeze=False)[0]
    for axes, start, grid in zip(panels, values["start"], verdicts.swapaxes(1, 2), strict=True):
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
        axes.set_title(f"{start}: {np.sum(grid == 0):,} magic", size=10)
        axes.set(xlabel="dx", ylabel="dy" if axes is panels[0] else "")
    figure.suptitle(title, weight="bold")
    spacing = {"columnspacing": 1, "handlelength": 1, "handletextpad": 0.4}
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False, fontsize=9, **spacing)
    return data_url(figure)


def share_figure(order: int, by_step: np.ndarray) -> str:
    """Draws the fraction of each step's walks that are magic."""
    figure = new_figure(2.7, 3.2)
    axes, (walks, magic) = figure.subplots(), by_step.reshape(2, order, order)
    share = np.ma.masked_where(walks == 0, 100 * magic / np.maximum(walks, 1))
    image = axes.imshow(share, cmap="Blues", vmin=0, vmax=share.max() or 100, interpolation="nearest")
    _label(axes, np.arange(order), np.arange(order))
    axes.set(xlabel="step_col", ylabel="step_row", facecolor=PALE)
    axes.set_title(f"Order {order}" if magic.any() else f"Order {order}: none is magic", size=10, weight="bold")
    figure.colorbar(image, label="% magic", shrink=0.75)
    return data_url(figure)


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

    def verdict_maps(self) -> list[str]:
        by_jump = zip(self.values["jump"], self.verdicts.swapaxes(0, 1), strict=True)
        return [verdict_figure(f"Order {self.order}, {jump} jump", self.values, each) for jump, each in by_jump]

    def distinct_magic(self) -> int | str:
        if self.by_step[1].sum() > MAX_COMPARED:
            return "too many"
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


def page_values(job: Sweep, store: Store, survey: Survey, result: SweepResult) -> dict[str, Any]:
    summaries = {order: _OrderSummary(job, order) for order in job.orders}
    needed = {*Walk._fields, *job.values(3), "filled", "complete", "semi_magic", "magic", "square_id"}
    for rows in store.read_rows(survey.blocks(), sorted(needed)):  # a block holds one order
        summaries[rows["order"][0].as_py()].add({name: rows[name].to_numpy() for name in needed})
    swept = [summary for summary in summaries.values() if summary.by_step.any()]
    return {
        "template": "sweep/report.html",
        "by_start": sum((summary.by_start for summary in swept), Counter[Any]()),
        "headers": [*(name.replace("_", "-") for name in _TOTALS), "distinct magic"],
        "totals": [[*map(row.get, _TOTALS), summaries[row["order"]].distinct_magic()] for row in result.orders],
        "verdict_maps": {summary.order: summary.verdict_maps() for summary in swept if summary.is_extension},
        "share_maps": {each.order: share_figure(each.order, each.by_step) for each in swept if not each.is_extension},
        "examples": _examples(swept),
    }
