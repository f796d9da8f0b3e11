"""The report of a sweep."""

from collections import Counter
from typing import Any

import numpy as np

from magicseeds.core.loubere.explain import explain
from magicseeds.core.loubere.walk import VERDICTS, Walk
from magicseeds.core.squares.sums import line_sums

from ..jobs.result import Result
from ..jobs.sweep import Sweep
from ..store.store import Store
from ..store.survey import Survey
from .heat_maps import UNSWEPT, share_figure, verdict_figure

LARGEST_EXAMPLE = 15
MOST_COMPARED = 20_000_000  # magic squares of one order, to find how many are distinct
Columns = dict[str, np.ndarray]


class _OrderSummary:
    """What the report needs of one order, gathered piece by piece."""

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
        if self.by_step[1].sum() <= MOST_COMPARED:
            self.magic_ids.append(columns["square_id"][magic])
        for verdict in set(range(len(VERDICTS))) - set(self.examples):
            # A walk that never moves makes a poor example.
            rows = np.flatnonzero((verdicts == verdict) & (columns["filled"] >= self.order))
            if len(rows):
                self.examples[verdict] = Walk(*(int(columns[name][rows[0]]) for name in Walk._fields))
        if self.is_extension:
            self.verdicts[tuple(_places(values, columns[name]) for name, values in self.values.items())] = verdicts
            coprime = np.gcd(columns["dx"] * columns["dy"], self.order) == 1
            self.by_start.update(zip(columns["start"], coprime.tolist(), (VERDICTS[v] for v in verdicts), strict=True))

    def distinct_magic(self) -> int | None:
        if self.by_step[1].sum() > MOST_COMPARED:
            return None
        return len(np.unique(np.concatenate([np.empty(0, np.int64), *self.magic_ids])))


def _places(values: np.ndarray, column: np.ndarray) -> np.ndarray:
    ascending = np.argsort(values)
    return ascending[np.searchsorted(values, column.astype(values.dtype), sorter=ascending)]


def _examples(summaries: list[_OrderSummary]) -> list[dict[str, Any]]:
    """One square for each verdict, from the smallest order past 3 that has it."""
    small = sorted((d for d in summaries if d.order <= LARGEST_EXAMPLE), key=lambda d: (d.order < 5, d.order))
    walks = (
        next((d.examples[verdict] for d in small if verdict in d.examples), None) for verdict in range(len(VERDICTS))
    )
    examples = []
    for explained in (explain(walk) for walk in walks if walk):
        failing = {(line.kind, line.number) for line in explained.failing_lines}
        sums = {(line.kind, line.number): line.total for line in line_sums(explained.rows)}
        examples.append({"explained": explained, "cells": explained.rows.tolist(), "failing": failing, "sums": sums})
    return examples


def findings(store: Store, survey: Survey, result: Result) -> dict[str, Any]:
    job = store.job
    assert isinstance(job, Sweep)
    summaries = {order: _OrderSummary(job, order) for order in job.orders}
    needed = {*Walk._fields, *job.values(3), "filled", "complete", "semi_magic", "magic", "square_id"}
    for rows in store.read_rows(survey.blocks(), sorted(needed)):  # a block holds one order
        summaries[rows["order"][0].as_py()].add({name: rows[name].to_numpy() for name in needed})
    swept = [summary for summary in summaries.values() if summary.by_step.any()]
    return {
        "by_start": sum((summary.by_start for summary in swept), Counter[Any]()),
        "distinct": {order: summary.distinct_magic() for order, summary in summaries.items()},
        "verdict_maps": {d.order: verdict_figure(d.order, d.values, d.verdicts) for d in swept if d.is_extension},
        "share_maps": share_figure({d.order: d.by_step for d in swept if not d.is_extension}),
        "examples": _examples(swept),
    }
