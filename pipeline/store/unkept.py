"""A run without a folder: it adds up the rows and lets them go."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import pyarrow as pa

from ..jobs.base import DatasetJob
from ..jobs.result import Result, Rows
from ..jobs.stream import stream
from .manifest import Manifest
from .record import Maker, Staged, UnitRows
from .survey import Survey


class Unkept:
    def __init__(self, manifest: Manifest, part: int = 0, parts: int = 1) -> None:
        self.manifest, self.job = manifest, manifest.job
        self._survey, self._share = Survey(manifest), (part, parts)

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

    def stage(self, block: int, pieces: Iterable[pa.Table], maker: Maker) -> Staged:
        tally: Counter[str] = Counter()
        for piece in pieces:
            tally.update(self.job.tally(piece))
        return Staged(block, "", tally)

    def publish(self, staged: Staged) -> None:
        self._add(1, staged.tally)

    def extend(self, block: int, new_units: dict[int, UnitRows]) -> None:
        self._add(len(new_units), self.job.tally(pa.concat_tables([unit.rows for unit in new_units.values()])))

    def _add(self, units: int, tally: Counter[str]) -> None:
        self._survey.tally.update(tally)
        self._survey.units_done += units

    def result(self, survey: Survey) -> Result:
        make_again = partial(stream, self.job, *self._share) if isinstance(self.job, DatasetJob) else None
        return survey.result(Rows(self.job, survey.tally["rows"], make_again))
