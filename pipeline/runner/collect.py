"""Takes finished work from the workers to the store."""

import time
from itertools import accumulate

from ..jobs.base import SummedJob
from ..jobs.plan import OpenPlan
from ..store.keeper import Keeper
from ..store.record import Staged, UnitRows
from ..store.survey import Survey
from .task import Outcome

SAVE_SECONDS = 20  # the most finished work that a kill can lose


class Collector:
    """Publishes each block of a dataset as it arrives."""

    rows_wanted: int | None = None
    horizon: int | None = None  # once it is known, no later unit is needed

    def __init__(self, store: Keeper, survey: Survey) -> None:
        self.store, self.survey = store, survey

    def accept(self, outcome: Outcome) -> list[int]:
        """Takes a task's work, and returns the units that must run again."""
        for staged in outcome.staged:
            self.store.publish(staged)
        return []

    def save(self, everything: bool) -> None:
        """Stores the work that it holds back: all of it, or what has waited long enough."""


class LimitCollector(Collector):
    """Publishes a dataset's blocks in order, up to a limit of rows."""

    rows_wanted: int

    def __init__(self, store: Keeper, survey: Survey, limit: int) -> None:
        super().__init__(store, survey)
        self.rows_wanted, self._next = limit, 0
        self._waiting: dict[int, Staged] = {}
        self._rows_unseen = limit - survey.tally["rows"]
        self._advance()

    def accept(self, outcome: Outcome) -> list[int]:
        self._waiting |= {staged.block: staged for staged in outcome.staged}
        self._rows_unseen -= outcome.tally["rows"]
        if self._rows_unseen <= 0 and self.horizon is None:
            self.horizon = max(self._waiting.keys() | self.survey.finished | {self._next})
        return self._advance()

    def _advance(self) -> list[int]:
        while self.rows_wanted:
            if self._next in self.survey.finished:
                self.rows_wanted -= self.survey.rows[self._next]
            elif (staged := self._waiting.pop(self._next, None)) is None:
                break
            elif staged.tally["rows"] > self.rows_wanted:
                return [self._next]  # only now is it known where in this block the limit falls
            else:
                self.store.publish(staged)
                self.rows_wanted -= staged.tally["rows"]
            self._next += 1
        return []


class RowCollector(Collector):
    """Holds the rows that workers send back, and stores a block when it is full or has waited long enough."""

    def __init__(self, store: Keeper, survey: Survey) -> None:
        super().__init__(store, survey)
        self._held: dict[int, dict[int, UnitRows]] = {}
        self._stored = {block: len(units) for block, units in survey.begun.items()}
        self._last_save = time.monotonic()

    def accept(self, outcome: Outcome) -> list[int]:
        assert outcome.rows is not None
        starts = accumulate(outcome.unit_rows, initial=0)
        for unit, start, size in zip(outcome.done, starts, outcome.unit_rows, strict=False):
            held = self._held.setdefault(self.store.manifest.plan.block_of(unit), {})
            held[unit] = UnitRows(outcome.rows.slice(start, size), outcome.maker)
        return []

    def save(self, everything: bool) -> None:
        if time.monotonic() - self._last_save > SAVE_SECONDS:
            everything, self._last_save = True, time.monotonic()
        for block, held in list(self._held.items()):
            units = self._stored.get(block, 0) + len(held)
            if everything or units == len(self.store.manifest.plan.units_of(block)):
                self.store.extend(block, held)
                self._stored[block] = units
                del self._held[block]


def collector_for(store: Keeper, survey: Survey) -> Collector:
    job, plan = store.manifest.job, store.manifest.plan
    if isinstance(plan, OpenPlan):
        return LimitCollector(store, survey, plan.limit)
    return RowCollector(store, survey) if isinstance(job, SummedJob) else Collector(store, survey)
