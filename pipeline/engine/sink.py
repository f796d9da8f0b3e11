"""A **sink** receives finished work. It is a `Store`, or a `MemorySink` for a run without a folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Protocol

import pyarrow as pa

from ..job.base import RunTable, Totals
from ..store.blockfile import BlockMetadata, Provenance, Staged, UnitRows
from ..store.manifest import Manifest
from ..store.survey import Survey

MAX_HELD_UNITS = 20_000  # of a summed job without a folder

Reader = Callable[[], Iterator[pa.Table]]


class ResultSink(Protocol):
    manifest: Manifest

    @property
    def location(self) -> str | None: ...

    def survey(self) -> Survey:
        """Scans the finished work."""

    def begin(self) -> None:
        """Claims the location for this job, before any work is done."""

    def stage(self, block: int, pieces: Iterable[pa.Table], provenance: Provenance, metadata: BlockMetadata) -> Staged:
        """Takes the rows of a dataset's block, on a worker. They count only once the client publishes them."""

    def publish(self, staged: Staged) -> None: ...

    def extend(self, block: int, new_units: dict[int, UnitRows]) -> None:
        """Adds units to a block of a summed job. A unit that the block already has is not replaced."""

    def clean_staging(self, survey: Survey) -> None:
        """Removes our temporary files that no writer can still need."""

    def reader(self, survey: Survey) -> Reader | None:
        """Returns a function that yields the surveyed rows, or None if they were discarded."""


def result_of(sink: ResultSink, survey: Survey) -> Any:
    """Returns the result of the sink's job, whose type only the caller knows."""
    job, plan = sink.manifest.job, sink.manifest.plan
    table = RunTable(job, survey.tally["rows"], sink.reader(survey), sink.location)
    totals = Totals(table, survey.tally, survey.is_complete(), survey.fraction_done(), survey.front, plan.units)
    return job.summarise(totals)._with_table(table)


class MemorySink:
    """Adds up a run's rows and discards them, except the few of a summed job. `recompute` yields a dataset again."""

    location = None

    def __init__(self, manifest: Manifest, recompute: Reader | None = None) -> None:
        self.manifest, self._job, self._recompute = manifest, manifest.job, recompute
        self._survey = Survey(manifest)
        self._held: dict[int, pa.Table] = {}
        self._holds_rows = manifest.plan.units <= MAX_HELD_UNITS

    def __reduce__(self) -> tuple[Any, ...]:
        return MemorySink, (self.manifest,)  # workers need none of the sums

    def survey(self) -> Survey:
        return self._survey

    def begin(self) -> None:
        pass

    def clean_staging(self, survey: Survey) -> None:
        pass

    def stage(self, block: int, pieces: Iterable[pa.Table], provenance: Provenance, metadata: BlockMetadata) -> Staged:
        tally: Counter[str] = Counter()
        for piece in pieces:
            tally.update(self._job.tally(piece))
        return Staged(block, "", tally + metadata.sums)

    def publish(self, staged: Staged) -> None:
        self._add(1, staged.tally)

    def extend(self, block: int, new_units: dict[int, UnitRows]) -> None:
        self._add(len(new_units), self._job.tally(pa.concat_tables([unit.rows for unit in new_units.values()])))
        if self._holds_rows:
            self._held |= {unit: found.rows for unit, found in new_units.items()}

    def _add(self, units: int, tally: Counter[str]) -> None:
        self._survey.tally.update(tally)
        self._survey.units_done += units

    def reader(self, survey: Survey) -> Reader | None:
        if not self._job.is_summed:
            return self._recompute
        return partial(iter, [self._held[unit] for unit in sorted(self._held)]) if self._holds_rows else None
