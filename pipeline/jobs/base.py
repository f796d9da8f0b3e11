"""What the runner and the store know of a job.

A plan numbers the job's work in **units**, and groups consecutive units into **blocks**: one block, one file.
A count's unit is one shard or a few. A dataset's unit is a whole block.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from random import Random
from typing import Any, ClassVar

import pyarrow as pa

MOST_BLOCKS = 4096  # where a job can choose: more files are slow to list
UNIQUE = {b"values": b"unique"}  # marks a column that a dictionary would only slow down
MEASURED = {b"values": b"measured"}  # marks one that differs from run to run, and so stays out of digests


@dataclass(frozen=True)
class Plan:
    """A pure function of the job. Whatever changes the rows of a unit must change the name too."""

    name: str
    units: int | None = None  # None where the job ends at a limit of rows
    blocks: int | None = None

    def units_of(self, block: int) -> range:
        if self.units is None or self.blocks is None:
            return range(block, block + 1)
        return range(self.units * block // self.blocks, self.units * (block + 1) // self.blocks)

    def block_of(self, unit: int) -> int:
        if self.units is None or self.blocks is None:
            return unit
        return ((unit + 1) * self.blocks - 1) // self.units


@dataclass
class Totals:
    """The sum of what a run has stored."""

    tally: Counter[str] = field(default_factory=Counter)
    complete: bool = False
    fraction_done: float = 0.0
    front: Counter[str] = field(default_factory=Counter)  # the tally and "units" that are done without a gap
    units: int | None = None  # in the whole plan


@dataclass(frozen=True)
class Result(ABC):
    """What a job answers. Its fields are its JSON keys."""

    complete: bool
    fraction_done: float

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Job(ABC):
    """A frozen value, whose fields are JSON scalars or tuples. It knows nothing of Dask or paths."""

    kind: ClassVar[str]
    table: ClassVar[str]  # the name of the folder of its Parquet files
    is_dataset: ClassVar[bool] = True  # workers write a dataset's blocks; otherwise they send rows back
    rate_of: ClassVar[str] = "rows"  # the entry of the tally that progress shows a rate of

    @abstractmethod
    def describe(self) -> str:
        """The command that runs this job, without the program's name."""

    @abstractmethod
    def schema(self) -> pa.Schema: ...

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[pa.Table | None]:
        """The unit's rows, piece by piece. It yields about every second, if only None, so that it can be stopped.

        A job that takes input finds the unit's in `source`. Given its own rows there, it gives them again.
        """

    @abstractmethod
    def summarise(self, totals: Totals) -> Result: ...

    @abstractmethod
    def warm_up(self) -> None:
        """Compiles the kernels, so that workers find them in the cache and shards are timed without that."""

    def tally(self, rows: pa.Table) -> Counter[str]:
        """Sums over some rows, which add up to those over the whole table."""
        return Counter(rows=rows.num_rows)

    def find_flaw(self, rows: pa.Table) -> str | None:
        """Says what is wrong with some stored rows, as far as that shows without computing them again."""
        return None

    def check_unit(
        self, unit: int, rows: pa.Table, again: list[int], chance: Random
    ) -> Generator[None, None, list[str]]:
        """For a job that is no dataset: returns what is wrong with a unit's rows, and computes some of them again."""
        raise NotImplementedError

    def cost_notice(self, share: float) -> str | None:
        """What to tell a user who is about to start this share of the job, if that is a long one."""
        return None

    def name_of(self, unit: int) -> str:
        return f"block {unit}"

    def row_limit(self) -> int | None:
        return None

    def has_unit(self, unit: int) -> bool:
        return unit < (self.plan().units or 0)

    def estimated_bytes(self) -> int:
        """The size of the whole table. It must answer at once, without the plan."""
        return 0
