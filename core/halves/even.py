"""Counts shards of an even order, by joining each half's symbol of the cross to tables of its other symbols.

Shards with the same cross need many of the same tables, so each table is built once for all of them. The second half's
tables are summed into a **full table**, of all its symbols, for each colouring. The first half's tables are then
multiplied by the full tables.
"""

from collections import defaultdict
from collections.abc import Callable, Generator
from random import Random
from time import thread_time
from typing import NamedTuple

import numpy as np

from .geometry import CASE_BITS, Half, keys_of_case
from .workspace import Factor, Table, Workspace, as_factor, check_overflow

_STEPS_SAMPLED = 2


class _Step(NamedTuple):
    """One table to build, and the joins that use it."""

    held: int  # the fixed cells that its symbols hold, with the bit of its case
    uses: list[tuple[int, int]]  # a shard or a colouring, and a group of the joined symbol's transversals


class _Count:
    """The state of a count of some shards that share their tables."""

    def __init__(self, workspace: Workspace, shards: list[int]) -> None:
        self.workspace, self.counts = workspace, dict.fromkeys(shards, 0)
        self.first, self.second = workspace.board.halves
        self._full_tables: dict[int, Table] = {}
        self._factors: dict[int, Factor] = {}
        self._added: dict[int, int] = defaultdict(int)

    def stages(self) -> list[tuple[Callable[[int], object], Callable[[_Step], None], list[_Step]]]:
        """Returns a stage for the second half and then one for the first.

        A stage is a function that prepares the full table of a shard or colouring, a function that runs one step, and
        the list of steps.
        """
        complements = {shard & ~CASE_BITS: self.workspace.board.all_fixed & ~shard for shard in self.counts}
        return [
            (self._full_table, self._add, self._steps(self.second, complements)),
            (self._factor, self._multiply, self._steps(self.first, {shard: shard for shard in self.counts})),
        ]

    def _steps(self, half: Half, held_by: dict[int, int]) -> list[_Step]:
        """Returns the steps of one half, given the fixed cells that it holds in each shard or colouring.

        Steps with the same anti-diagonal are adjacent, since they use the same few full tables.
        """
        assert half.joined is not None
        board, transversals, uses = self.workspace.board, self.workspace.transversals, defaultdict(list)
        first, end = transversals.first_group[half.joined : half.joined + 2].tolist()
        for owner, held in held_by.items():
            for group in (first + np.flatnonzero((transversals.fixed[first:end] & ~held) == 0)).tolist():
                uses[held ^ int(transversals.fixed[group])].append((owner, group))
        cross = board.fixed_in(board.cross, board.cross)
        return [_Step(held, uses[held]) for held in sorted(uses, key=lambda held: held & ~cross & ~CASE_BITS)]

    def _full_table(self, colouring: int) -> Table:
        """Returns the second half's full table for a colouring, which starts empty."""
        if colouring not in self._full_tables:
            complement = self.workspace.board.all_fixed ^ colouring
            self._full_tables[colouring] = self.workspace.new_target(self.second.symbols, complement, np.uint32)
        return self._full_tables[colouring]

    def _factor(self, shard: int) -> Factor:
        """Returns a shard's full table as a factor. All additions to it must be finished."""
        if (colouring := shard & ~CASE_BITS) not in self._factors:
            full = self._full_table(colouring)
            check_overflow(self._added[colouring] == full.ways.sum(dtype=np.int64), "a half's table")
            self._factors[colouring] = as_factor(self._full_tables.pop(colouring))
        return self._factors[colouring]

    def table_bytes(self) -> int:
        """Estimates the bytes of all the full tables, from those allocated so far."""
        sizes = [full.ways.nbytes + full.part_offsets.nbytes for full in self._full_tables.values()]
        return sum(sizes) * len({shard & ~CASE_BITS for shard in self.counts}) // max(len(sizes), 1)

    def _tabulate(self, half: Half, step: _Step) -> tuple[Table, int]:
        """Builds a step's table, and returns it with the sum of its ways."""
        held, case = step.held & ~CASE_BITS, step.held & CASE_BITS
        table = self.workspace.new_source(half.tabulated, held)
        weights = keys_of_case(self.workspace.board.order, held, case) if case else None
        return table, self.workspace.fill(table, half, held, weights)

    def _add(self, step: _Step) -> None:
        """Runs a step of the second half: builds its table, and adds it to each full table that uses it."""
        table, ways = self._tabulate(self.second, step)
        for colouring, group in step.uses if ways else ():
            self._added[colouring] += self.workspace.add(table, group, self._full_table(colouring))

    def _multiply(self, step: _Step) -> None:
        """Runs a step of the first half: builds its table, and adds its products to the count of each shard."""
        table, ways = self._tabulate(self.first, step)
        for shard, group in step.uses if ways else ():
            self.counts[shard] += self.workspace.multiply(table, ways, group, self._factor(shard))


def count_even(workspace: Workspace, shards: list[int]) -> Generator[None, None, list[int]]:
    """Returns the shards' counts. It yields after each table, so that the caller can stop."""
    count = _Count(workspace, shards)
    for _, run, steps in count.stages():
        for step in steps:
            run(step)
            yield
    return [count.counts[shard] for shard in shards]


def sample_cost(workspace: Workspace, shards: list[int], rng: Random) -> tuple[float, int]:
    """Estimates the seconds and the bytes that counting would take, from a few random steps of each stage."""
    count, began = _Count(workspace, shards), thread_time()
    stages = count.stages()
    seconds = thread_time() - began
    for prepare, run, steps in stages:
        for step in (drawn := rng.sample(steps, min(len(steps), _STEPS_SAMPLED))):
            for owner, _ in step.uses:
                prepare(owner)  # not timed, since a real count does it once for hundreds of steps
            began = thread_time()
            run(step)
            seconds += (thread_time() - began) * len(steps) / len(drawn)
    return seconds, count.table_bytes()
