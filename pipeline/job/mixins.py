"""The optional interfaces of a job. Neither changes what it computes, and every method has a default."""

from collections.abc import Iterable
from math import inf
from random import Random

import pyarrow as pa

from magicseeds.core.steps import Steps


class CostModel:
    """Estimates that decide where and whether a job runs. All but `cost_notice` must be quick."""

    def rough_seconds(self) -> float:
        """Estimates the CPU time of the whole job, to within a small factor."""
        return inf

    def estimated_bytes(self) -> int:
        """Estimates the size of the whole table, without the plan."""
        return 0

    def worker_bytes(self) -> int:
        """Returns the peak memory of one worker thread, or 0 if that is too little to limit their number."""
        return 0

    def cost_notice(self, fraction: float) -> str | None:
        """Returns a warning for a user who is about to start this fraction of the job, if that will take long."""
        return None

    def check_feasible(self) -> None:
        """Refuses a job that could never be planned or finished, without the plan."""


class Validator:
    """The checks that `verify` makes beyond checksums and recomputing a dataset's blocks."""

    def find_flaw(self, rows: pa.Table) -> str | None:
        """Returns what is wrong with some stored rows, as far as that shows without recomputing them."""
        return None

    def check_unit(self, unit: int, rows: pa.Table, recompute: list[int], rng: Random) -> Steps[list[str]]:
        """Returns what is wrong with a unit of a summed job. `recompute` has the indices of the rows to count again."""
        raise NotImplementedError("a summed job must check its own units")

    def prepare_blocks(self, blocks: Iterable[int]) -> None:
        """Does the costly set-up that these blocks share, so that it does not distort a forecast of the time left."""


def costs_of(job: object) -> CostModel:
    return job if isinstance(job, CostModel) else CostModel()


def validator_of(job: object) -> Validator:
    return job if isinstance(job, Validator) else Validator()
