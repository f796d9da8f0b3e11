"""Jobs, their plans, and the totals that they build their results from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from shlex import quote
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

import pyarrow as pa

from ..errors import InputError

MAX_BLOCKS = 4096  # for a job that can choose: more files are slow to list

Result_co = TypeVar("Result_co", covariant=True)


class UnitMetadata(NamedTuple):
    """What a dataset's unit knows beyond its rows. It may yield this once, at its end."""

    sums: Counter[str]  # they join the block's tally, under the job's `metadata_keys`
    source: pa.Table  # the part of its input that the block must keep, to be recomputed


# Some rows, or the fraction of the unit that is done. None is a heartbeat, which lets the task be cancelled.
Piece: TypeAlias = pa.Table | UnitMetadata | float | None


@dataclass(frozen=True)
class Plan:
    """Numbers a job's work in **units**, and groups consecutive units into **blocks**. Each block is one file.

    A plan is a pure function of its job. Any change to the rows of a unit needs a new plan name, and tests/released/
    checks that. A plan with a `limit` of rows is **open**: its size is unknown, and each of its blocks is one unit.
    So is a plan with neither units nor a limit, which grows in rounds (see `engine/rounds.py`).
    """

    name: str
    units: int = 0
    blocks: int = 0
    limit: int | None = None

    @property
    def is_open(self) -> bool:
        return bool(self.limit) or not self.units

    def units_of(self, block: int) -> range:
        if self.is_open:
            return range(block, block + 1)
        return range(self.units * block // self.blocks, self.units * (block + 1) // self.blocks)

    def block_of(self, unit: int) -> int:
        return unit if self.is_open else ((unit + 1) * self.blocks - 1) // self.units

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "units": self.units or None, "blocks": self.blocks or None}


@dataclass(frozen=True)
class RunTable:
    """A lazy handle to a run's table."""

    job: "Job"
    size: int  # in rows
    read: Callable[[], Iterator[pa.Table]] | None = None  # None if the rows were discarded
    folder: str | None = None

    def pieces(self) -> Iterator[pa.Table]:
        if self.read is None:
            raise InputError("these rows were not kept: give a folder as `out`")
        return self.read()


@dataclass
class Totals:
    """The sums over a run's finished units."""

    table: RunTable
    tally: Counter[str]
    complete: bool
    fraction_done: float
    front: Counter[str] = field(default_factory=Counter)  # the tally and number of "units" before the first gap
    units: int = 0  # in the whole plan, or 0 if the plan is open


@dataclass(frozen=True)
class Job(ABC, Generic[Result_co]):
    """An immutable description of what to compute. Its fields, JSON scalars or tuples of them, identify its runs.

    By default a job makes a **dataset**: each unit is a whole block, which its worker writes to the run's folder.
    A **summed** job, such as a count, has a few rows for each unit, which the client gathers into blocks.
    """

    is_summed: ClassVar[bool] = False
    returns_rows: ClassVar[bool] = True  # without `out`, the caller gets its rows, and not only their totals
    keeps_source: ClassVar[bool] = False  # a block stores its unit's input too, since its rows do not show that
    metadata_keys: ClassVar[tuple[str, ...]] = ()  # the tally keys that come from `UnitMetadata`, and not from the rows
    rate_of: ClassVar[str] = "rows"  # the tally key whose rate the progress line shows

    @property
    @abstractmethod
    def tag(self) -> str:
        """The job's name in the registry and in manifests."""

    @abstractmethod
    def describe(self) -> str:
        """Returns the command that runs this job, without the program's name. It is for display only."""

    @abstractmethod
    def schema(self) -> pa.Schema: ...

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        """Yields a unit's rows in pieces, with a heartbeat at least about every second.

        A job that takes input finds the unit's input in `source`. `verify` passes the unit's stored rows instead,
        unless the job keeps its source.
        """

    @abstractmethod
    def summarise(self, totals: Totals) -> Result_co:
        """Builds the result from the sums over a run's blocks."""

    @property
    def input_fields(self) -> tuple[str, ...]:
        """The fields that are derived from the user's squares."""
        return ()

    def title(self) -> str:
        """Returns `describe` without a given square, which would push the progress off its line."""
        return self.describe().partition(" - <<< ")[0]

    def warm_up(self) -> None:
        """Compiles the kernels, so that workers find them in the cache and no timing includes compiling."""

    def row_limit(self) -> int | None:
        return None

    def has_unit(self, unit: int) -> bool:
        """A job with an open plan must override this."""
        return unit < self.plan().units

    def tally(self, rows: pa.Table) -> Counter[str]:
        """Returns sums over some rows. Blocks store them, so their keys are part of the format."""
        return Counter(rows=rows.num_rows)

    def streamed_tally(self, rows: pa.Table) -> Counter[str]:
        """Returns the sums for rows that are not stored, with any that `summarise` would read stored rows for."""
        return self.tally(rows)

    def name_of(self, unit: int) -> str:
        """Returns a unit's name for messages."""
        return f"block {unit}"

    def progress_note(self, tally: Counter[str], seconds: float) -> str:
        """Returns extra text for the progress line, from the tally so far and the elapsed time."""
        return ""


def as_flags(**values: object) -> str:
    """Formats flags for `Job.describe`, each after a space. It leaves out those that are None, False or ""."""
    given = {name.strip("_"): value for name, value in values.items() if value is not False and value not in (None, "")}
    return "".join(f" --{name}" if value is True else f" --{name} {quote(str(value))}" for name, value in given.items())
