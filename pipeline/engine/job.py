"""A plan numbers a job's work in **units**, and groups consecutive units into **blocks**: one block, one file.

A plan is a pure function of its job. Whatever changes the rows of a unit must change the plan's name too, and
tests/released/ holds the released plans to that.

What the runner and the store know of a job. There are two sorts: dataset jobs and summed jobs.

A job's rows in their order, on this thread, without a cluster or a store.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import pyarrow as pa

from magicseeds.core.steps import Steps

from .inputs import Inputs, unpack
from .result import Result, Totals

if TYPE_CHECKING:
    from ..store.store import Store
    from ..store.survey import Survey

MAX_BLOCKS = 4096  # where a job can choose: more files are slow to list
MAX_PLANNED_BLOCKS = 1_000_000  # where a search cuts the blocks: every worker repeats that search, and holds its result


@dataclass(frozen=True)
class FixedPlan:
    """The plan of a job whose size is known from the start."""

    name: str
    units: int
    blocks: int

    def units_of(self, block: int) -> range:
        return range(self.units * block // self.blocks, self.units * (block + 1) // self.blocks)

    def block_of(self, unit: int) -> int:
        return ((unit + 1) * self.blocks - 1) // self.units


@dataclass(frozen=True)
class OpenPlan:
    """The plan of a dataset that ends at a limit of rows. Nobody knows how many blocks that will take."""

    name: str
    limit: int

    def units_of(self, block: int) -> range:
        return range(block, block + 1)

    def block_of(self, unit: int) -> int:
        return unit


Plan = FixedPlan | OpenPlan


UNIQUE = {b"values": b"unique"}  # marks a column that a dictionary would only slow down
MEASURED = {b"values": b"measured"}  # marks one that differs from run to run, and so stays out of digests

# Some rows, or the fraction of a unit that is done, or only a sign of life.
Piece: TypeAlias = pa.Table | float | None


@dataclass(frozen=True)
class Job(ABC):
    """Its fields are JSON scalars or tuples of them. They are the identity of its stored runs."""

    kind: ClassVar[str]  # its name in the registry
    rate_of: ClassVar[str] = "rows"  # the entry of the tally that progress shows a rate of
    input_fields: ClassVar[tuple[str, ...]] = ()  # the fields that follow from the squares which the user gave

    @abstractmethod
    def describe(self) -> str:
        """Gives the command that runs this job, without the program's name. Only people read it."""

    @abstractmethod
    def schema(self) -> pa.Schema: ...

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        """Yields a unit's rows, piece by piece. It yields about every second, if only None, so it can be stopped.

        A job that takes input finds the unit's input in `source`. `verify` puts the unit's stored rows there,
        unless the job keeps its source.
        """

    @abstractmethod
    def summarise(self, totals: Totals) -> Result:
        """Turns the sums over a run's blocks into the answer for the user."""

    @abstractmethod
    def warm_up(self) -> None:
        """Compiles the kernels, so that workers find them in the cache and no shard's time includes compiling."""

    @abstractmethod
    def report(self, store: "Store", survey: "Survey", result: Any) -> dict[str, Any]:
        """Gives the values for its run's page, with the name of their `template`."""

    def tally(self, rows: pa.Table) -> Counter[str]:
        """Gives sums over some rows. Blocks store them, so their keys are part of the format."""
        return Counter(rows=rows.num_rows)

    def find_flaw(self, rows: pa.Table) -> str | None:
        """Says what is wrong with some stored rows, as far as that shows without computing them again."""
        return None

    def check_feasible(self) -> None:  # noqa: B027
        """Refuses a job that could never be planned or finished. It must answer quickly, without the plan."""

    def prepare_blocks(self, blocks: Iterable[int]) -> None:  # noqa: B027
        """Does the costly set-up that these blocks share, so that it does not distort a forecast of the time left."""

    def differs_only_in_input(self, other: "Job") -> bool:
        """Whether the other job is the same command, run on other squares."""
        if self.kind != other.kind:
            return False
        return self == replace(other, **{name: getattr(self, name) for name in self.input_fields})

    def cost_notice(self, share: float) -> str | None:
        """Gives a warning for a user who is about to start this share of the job, if that will take long."""
        return None

    def name_of(self, unit: int) -> str:
        """Names a unit in a message."""
        return f"block {unit}"

    def worker_bytes(self) -> int:
        """The most memory that one worker thread needs, if that is enough to limit their number. Otherwise 0."""
        return 0

    def estimated_bytes(self) -> int:
        """Estimates the size of the whole table. It must answer at once, without the plan."""
        return 0


@dataclass(frozen=True)
class DatasetJob(Job):
    """A job with many rows. A unit is a whole block, which its worker writes to the run's folder."""

    keeps_source: ClassVar[bool] = False  # a block stores its unit's input too, since its rows do not show that

    def row_limit(self) -> int | None:
        return None

    def has_unit(self, unit: int) -> bool:
        """A job with an open plan must override this."""
        plan = self.plan()
        assert isinstance(plan, FixedPlan)
        return unit < plan.units


@dataclass(frozen=True)
class SummedJob(Job):
    """A job with a few rows for each unit. Workers send them back, and the client gathers them into blocks."""

    @abstractmethod
    def plan(self) -> FixedPlan: ...

    @abstractmethod
    def check_unit(self, unit: int, rows: pa.Table, again: list[int], rng: Random) -> Steps[list[str]]:
        """Returns what is wrong with a unit's stored rows. It computes those at the places `again` once more."""


def first_rows(pieces: Iterable[Piece], limit: int | None) -> Iterator[pa.Table]:
    """Yields the pieces that hold rows, up to a number of rows. It asks for no piece that it does not need."""
    for piece in pieces:
        if not isinstance(piece, pa.Table) or piece.num_rows == 0:
            continue
        yield piece.slice(0, limit)
        if limit is not None:
            limit -= piece.num_rows
            if limit <= 0:
                return


def pieces_of(job: DatasetJob, unit: int, inputs: Inputs | None) -> Iterator[Piece]:
    return job.compute(unit, unpack(inputs.packed(unit) if inputs else None))


def units_of_part(job: DatasetJob, part: int, parts: int) -> Iterator[int]:
    return takewhile(job.has_unit, count(part, parts))


def stream(job: DatasetJob, part: int = 0, parts: int = 1) -> Iterator[pa.Table]:
    pieces = (piece for unit in units_of_part(job, part, parts) for piece in job.compute(unit))
    return first_rows(pieces, job.row_limit())
