"""What the runner needs of the place where finished work goes: a `Store`, or `Unkept` for a run without a folder."""

from collections.abc import Iterable
from typing import Protocol

import pyarrow as pa

from ..jobs.result import Result
from .manifest import Manifest
from .record import Maker, Staged, UnitRows
from .survey import Survey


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
