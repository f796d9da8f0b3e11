"""Counts the cases, a slice at a time.

A **slice** is some top sets of one profile, one of each orbit under the case's symmetries. Its count is that of the
seeds in which the first half covers a set of those orbits.
"""

from collections.abc import Generator, Sequence
from functools import cached_property
from math import ceil, prod
from random import Random
from time import thread_time
from typing import NamedTuple

import numpy as np

from ..steps import finish
from .board import Board
from .cases import Case, cases
from .moves import Move, may_fix_seeds
from .options import Options, Parts, list_options
from .orbits import choose_sets, symmetries_on
from .profiles import Side, packed
from .unions import Half, half_of
from .workspace import Workspace

# This constant defines stored units, so never retune it.
MAX_TABLE_ENTRIES = 1 << 23

_ONE_EMPTY_PART = Parts(*np.array([[0], [0], [1]]))
_NO_TRACE = Options(np.zeros(1, np.int64), (_ONE_EMPTY_PART, _ONE_EMPTY_PART), 1)  # stands in for an empty half


class Slice(NamedTuple):
    """Every `shares`-th top set of a profile, from the `share`-th on. Its tables have about `entries` entries."""

    profile: int
    share: int
    shares: int
    entries: int


class CaseCounter:
    """Counts the slices of one case. Threads may share it, each with its own `Workspace`."""

    def __init__(self, board: Board, case: Case) -> None:
        self.board, self.case = board, case
        is_top = board.plain_counts[:, case.bisection].any(axis=1)
        shared = board.plain_counts[is_top].any(axis=0) & board.plain_counts[~is_top].any(axis=0)
        first = case.halves[0]
        diagonal = board.diagonal_counts[np.unique(first)].sum(axis=0)
        needed = sum(map(board.symbols, first)) - diagonal
        self.top, self.bottom = (Side(board, np.flatnonzero(cells), shared, needed) for cells in (is_top, ~is_top))
        self._needed = int(packed(needed[shared]))
        self.symmetries = symmetries_on(self.top, board, case)

    @cached_property
    def slices(self) -> list[Slice]:
        """The slices of the lowest profile of each orbit."""
        top, bottom = self.top, self.bottom
        _, tops, bottoms = np.intersect1d(top.profiles, self._needed - bottom.profiles, True, return_indices=True)
        profiles, images = top.profiles[tops], top.profile_of(self.symmetries.images(top.examples[tops]).T)
        entries = -(-top.sizes[tops] // (images == profiles).sum(axis=0)) * bottom.sizes[bottoms]
        is_lowest = (images >= profiles).all(axis=0)
        return [
            Slice(profile, share, shares, size // shares)
            for profile, size in zip(profiles[is_lowest].tolist(), entries[is_lowest].tolist(), strict=True)
            for shares in [-(-size // MAX_TABLE_ENTRIES)]
            for share in range(shares)
        ]

    @cached_property
    def _options(self) -> list[list[Options]]:
        """The options of each half's traces, or nothing if a trace has none."""
        halves: list[list[Options]] = []
        for traces in self.case.halves:
            halves.append([])
            for trace in traces:
                if (options := list_options(self.board, trace, self.top, self.bottom)) is None:
                    return []
                halves[-1].append(options)
        return [sorted(lists, key=lambda options: len(options.profiles)) or [_NO_TRACE] for lists in halves]

    @cached_property
    def halves(self) -> list[Half]:
        """The two halves as the kernel takes them, or an empty list if the case has no seeds."""
        return [half_of(lists) for lists in self._options]

    @cached_property
    def _factor(self) -> int:
        return prod(options.factor for lists in self._options for options in lists)

    def _choose(self, piece: Slice, workspace: Workspace) -> tuple[np.ndarray, np.ndarray]:
        """Returns a slice's top sets, and the size of the orbit of each."""
        sets = workspace.sets(self.top, piece.profile)
        weights = np.empty_like(sets)
        choose_sets(self.symmetries, self.top.ranking, sets, weights)
        chosen = weights.nonzero()[0][piece.share :: piece.shares]
        return sets[chosen], weights[chosen]

    def _join(
        self, halves: list[Half], sets: np.ndarray, weights: np.ndarray, workspace: Workspace
    ) -> Generator[None, None, int]:
        if not (halves and len(sets)):
            return 0
        return self._factor * (yield from workspace.join(halves, self.top, self.bottom, self._needed, sets, weights))

    def count(self, piece: Slice, workspace: Workspace) -> Generator[None, None, int]:
        """Returns a slice's count, without the case's weight."""
        return self._join(self.halves, *self._choose(piece, workspace), workspace)

    def count_image(self, piece: Slice, workspace: Workspace, rng: Random) -> Generator[None, None, int]:
        """Counts a slice by another search: with a random symmetric image of it, and the traces in a random order."""
        sets, weights = self._choose(piece, workspace)
        images = rng.choice(self.symmetries.images(sets).T).astype(np.int64)
        halves = [half_of(rng.sample(lists, len(lists))) for lists in self._options]
        return self._join(halves, images, weights, workspace)

    def sample(self, piece: Slice, workspace: Workspace, fraction: float, rng: Random) -> tuple[float, float]:
        """Estimates a slice's count and CPU seconds without bias, from a random fraction of each half's boundaries."""
        if not self.halves:
            return 0, 0
        halves, scales = [], []
        for first, *others in self._options:
            boundaries = len(first.profiles)
            kept = sorted(rng.sample(range(boundaries), ceil(fraction * boundaries)))
            halves.append(half_of([first.only(np.array(kept)), *others]))
            scales.append(boundaries / len(kept))
        began = thread_time()
        found = finish(self._join(halves, *self._choose(piece, workspace), workspace))
        return found * prod(scales), (thread_time() - began) * sum(scales) / 2


def case_counters(order: int, generators: Sequence[Move]) -> list[CaseCounter]:
    """Returns a counter for each case of the group that some moves generate."""
    board = Board(order, generators)
    return [CaseCounter(board, case) for case in cases(board)] if may_fix_seeds(order, board.group) else []


def count_fixed(order: int, generators: Sequence[Move], workspace: Workspace) -> Generator[None, None, int]:
    """Returns the number of normalized seeds that all of these moves fix."""
    total = 0
    for counter in case_counters(order, generators):
        for piece in counter.slices if counter.halves else []:
            total += counter.case.weight * (yield from counter.count(piece, workspace))
    return total
