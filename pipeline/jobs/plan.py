"""A plan numbers a job's work in **units**, and groups consecutive units into **blocks**: one block, one file.

A plan is a pure function of its job. Whatever changes the rows of a unit must change the plan's name too, and
tests/released/ holds the released plans to that.
"""

from dataclasses import dataclass

MOST_BLOCKS = 4096  # where a job can choose: more files are slow to list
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
