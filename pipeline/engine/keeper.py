"""What the runner needs of the place where finished work goes: a `Store`, or `Unkept` for a run without a folder.

A run without a folder: it adds up the rows, and lets them go unless they are the few of a summed job.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Protocol

import pyarrow as pa

from ..store.blockfile import Maker, Staged, UnitRows
from ..store.manifest import Manifest
from ..store.survey import Survey
from .job import DatasetJob, FixedPlan, stream
from .result import Result, Rows


class Keeper(Protocol):
    manifest: Manifest

    def survey(self) -> Survey:
        """Finds out how far the run is."""

    def clear_damage(self, survey: Survey) -> None:
        """Sets aside the blocks that the survey found damaged, so that they are computed again."""

    def begin(self) -> None:
        """Makes the place this job's, before any work is done."""

    def stage(self, block: int, pieces: Iterable[pa.Table], maker: Maker, source: bytes | None) -> Staged:
        """On a worker: takes the rows of a dataset's block. They count only once they are published."""

    def publish(self, staged: Staged) -> None: ...

    def extend(self, block: int, new_units: dict[int, UnitRows]) -> None:
        """Adds units to a block of a summed job. A unit that the block has already stays as it is."""

    def tidy(self, survey: Survey) -> None:
        """Removes our own leftovers that nobody can still need."""

    def result(self, survey: Survey) -> Result: ...


MAX_HELD_UNITS = 20_000  # units


class Unkept:
    def __init__(self, manifest: Manifest, part: int = 0, parts: int = 1) -> None:
        self.manifest, self.job = manifest, manifest.job
        self._survey, self._share = Survey(manifest), (part, parts)
        self._held: dict[int, pa.Table] = {}
        self._holds_rows = isinstance(manifest.plan, FixedPlan) and manifest.plan.units <= MAX_HELD_UNITS

    def __reduce__(self) -> tuple[Any, ...]:
        return Unkept, (self.manifest,)  # workers need none of the sums

    def survey(self) -> Survey:
        return self._survey

    def clear_damage(self, survey: Survey) -> None:
        pass

    def begin(self) -> None:
        pass

    def tidy(self, survey: Survey) -> None:
        pass

    def stage(self, block: int, pieces: Iterable[pa.Table], maker: Maker, source: bytes | None) -> Staged:
        tally: Counter[str] = Counter()
        for piece in pieces:
            tally.update(self.job.tally(piece))
        return Staged(block, "", tally)

    def publish(self, staged: Staged) -> None:
        self._add(1, staged.tally)

    def extend(self, block: int, new_units: dict[int, UnitRows]) -> None:
        self._add(len(new_units), self.job.tally(pa.concat_tables([unit.rows for unit in new_units.values()])))
        if self._holds_rows:
            self._held |= {unit: found.rows for unit, found in new_units.items()}

    def _add(self, units: int, tally: Counter[str]) -> None:
        self._survey.tally.update(tally)
        self._survey.units_done += units

    def result(self, survey: Survey) -> Result:
        read: Callable[[], Iterator[pa.Table]] | None = None
        if isinstance(self.job, DatasetJob):
            read = partial(stream, self.job, *self._share)
        elif self._holds_rows:
            read = partial(iter, [self._held[unit] for unit in sorted(self._held)])
        return survey.result(Rows(self.job, survey.tally["rows"], read))
