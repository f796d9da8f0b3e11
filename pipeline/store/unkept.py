"""A run without a folder: it adds up the rows, and lets them go unless they are the few of a summed job."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from ..jobs.base import DatasetJob
from ..jobs.plan import FixedPlan
from ..jobs.result import Result, Rows
from ..jobs.stream import stream
from .manifest import Manifest
from .record import Maker, Staged, UnitRows
from .survey import Survey

MOST_HELD = 20_000  # units


class Unkept:
    def __init__(self, manifest: Manifest, part: int = 0, parts: int = 1) -> None:
        self.manifest, self.job = manifest, manifest.job
        self._survey, self._share = Survey(manifest), (part, parts)
        self._held: dict[int, pa.Table] = {}
        self._holds_rows = isinstance(manifest.plan, FixedPlan) and manifest.plan.units <= MOST_HELD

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
