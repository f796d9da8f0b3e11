"""Counts shards of an even order, by joining each half's symbol of the cross on to tables of its other symbols.

Shards with the same cross need many of the same tables, so each table is built once for all of them. The second
half's tables are added up into one whole table for each colouring. The first half's are then multiplied by that.
"""

from collections import defaultdict
from collections.abc import Callable, Generator
from random import Random
from time import thread_time
from typing import NamedTuple

import numpy as np

from .geometry import CASE_BITS, Half, keys_of_case
from .workspace import Factor, Table, Workspace, as_factor, require

_STEPS_SAMPLED = 2


class _Step(NamedTuple):
    """One table to build, and the joins that use it."""

    held: int  # the fixed cells that its symbols hold, with the bit of its kind
    uses: list[tuple[int, int]]  # a shard or a colouring, and a group of the joined symbol's transversals


class _Count:
    """The state of a count of some shards that share their tables."""

    def __init__(self, workspace: Workspace, shards: list[int]) -> None:
        self.workspace, self.counts = workspace, dict.fromkeys(shards, 0)
        self.first, self.second = workspace.board.halves
        self._wholes: dict[int, Table] = {}
        self._factors: dict[int, Factor] = {}
        self._added: dict[int, int] = defaultdict(int)

    def stages(self) -> list[tuple[Callable[[int], object], Callable[[_Step], None], list[_Step]]]:
        """Returns a stage for the second half and then one for the first.

        A stage is a function that prepares the table that a use joins to, a function that takes a step, and the
        steps.
        """
        rests = {shard & ~CASE_BITS: self.workspace.board.all_fixed & ~shard for shard in self.counts}
        return [
            (self._whole, self._add, self._steps(self.second, rests)),
            (self._factor, self._multiply, self._steps(self.first, {shard: shard for shard in self.counts})),
        ]

    def _steps(self, half: Half, helds: dict[int, int]) -> list[_Step]:
        """Returns the steps of one half. `helds` gives the fixed cells that the half holds in each shard or
        colouring.

        Steps with the same anti-diagonal come together, since they use the same few whole tables.
        """
        assert half.joined is not None
        board, ways, uses = self.workspace.board, self.workspace.transversals, defaultdict(list)
        first, end = ways.first_group[half.joined : half.joined + 2].tolist()
        for user, held in helds.items():
            for group in (first + np.flatnonzero((ways.fixed[first:end] & ~held) == 0)).tolist():
                uses[held ^ int(ways.fixed[group])].append((user, group))
        cross = board.fixed_in(board.cross, board.cross)
        return [_Step(held, uses[held]) for held in sorted(uses, key=lambda held: held & ~cross & ~CASE_BITS)]

    def _whole(self, colouring: int) -> Table:
        """Returns the second half's whole table for a colouring, which starts empty."""
        if colouring not in self._wholes:
            rest = self.workspace.board.all_fixed ^ colouring
            self._wholes[colouring] = self.workspace.new_target(self.second.symbols, rest, np.uint32)
        return self._wholes[colouring]

    def _factor(self, shard: int) -> Factor:
        """Returns a shard's whole table as a factor. Everything must have been added to it by now."""
        if (colouring := shard & ~CASE_BITS) not in self._factors:
            whole = self._whole(colouring)
            require(self._added[colouring] == whole.ways.sum(dtype=np.int64), "a half's table")
            self._factors[colouring] = as_factor(self._wholes.pop(colouring))
        return self._factors[colouring]

    def table_bytes(self) -> int:
        """Estimates the bytes of all the whole tables, from those made so far."""
        made = [whole.ways.nbytes + whole.places.nbytes for whole in self._wholes.values()]
        return sum(made) * len({shard & ~CASE_BITS for shard in self.counts}) // max(len(made), 1)

    def _tabulate(self, half: Half, step: _Step) -> tuple[Table, int]:
        """Builds a step's table, and returns it with the sum of its ways."""
        held, kind = step.held & ~CASE_BITS, step.held & CASE_BITS
        table = self.workspace.new_source(half.tabulated, held)
        weights = keys_of_case(self.workspace.board.order, held, kind) if kind else None
        return table, self.workspace.fill(table, half, held, weights)

    def _add(self, step: _Step) -> None:
        table, ways = self._tabulate(self.second, step)
        for colouring, group in step.uses if ways else ():
            self._added[colouring] += self.workspace.add(table, group, self._whole(colouring))

    def _multiply(self, step: _Step) -> None:
        table, ways = self._tabulate(self.first, step)
        for shard, group in step.uses if ways else ():
            self.counts[shard] += self.workspace.multiply(table, ways, group, self._factor(shard))


def count_even(workspace: Workspace, shards: list[int]) -> Generator[None, None, list[int]]:
    """Returns the shards' counts. It yields after each table, so that the caller can stop."""
    count = _Count(workspace, shards)
    for _, take, steps in count.stages():
        for step in steps:
            take(step)
            yield
    return [count.counts[shard] for shard in shards]


def sample_cost(workspace: Workspace, shards: list[int], chance: Random) -> tuple[float, int]:
    """Estimates the seconds and the bytes that counting would take, from a few random steps of each stage."""
    count, began = _Count(workspace, shards), thread_time()
    stages = count.stages()
    seconds = thread_time() - began
    for prepare, take, steps in stages:
        for step in (drawn := chance.sample(steps, min(len(steps), _STEPS_SAMPLED))):
            for user, _ in step.uses:
                prepare(user)  # a count does this once, for hundreds of steps
            began = thread_time()
            take(step)
            seconds += (thread_time() - began) * len(steps) / len(drawn)
    return seconds, count.table_bytes()
