"""The search of one square's relatives: the kernel's buffers, and the relatives that the kernel leaves undecided."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ..partitions.options import columns_of
from ..partitions.search import search
from ..properties.mates import GAVE_UP, MateSearch, count_mates_quickly
from ..properties.transversals import find_transversals, new_transversal_buffers
from ..squares.main_classes import main_classes
from .kernel import new_workspace, try_relatives
from .trial import NO_MATE, UNDECIDED

_SEARCH_BUDGET = 1_000_000  # small, since the search stops at the first mate


class Found(NamedTuple):
    """How many relatives were tested, and those that have a mate. They are not normalized, and classes may repeat."""

    tested: int
    seeds: np.ndarray


def conjugates(square: np.ndarray) -> np.ndarray:
    """Returns a Latin square and two conjugates: with its symbols exchanged with its columns, and with its rows.

    For a stack of squares it returns three stacks.
    """
    return np.stack([square, square.argsort(axis=-1), square.argsort(axis=-2)]).astype(np.int8)


def relatives_from(squares: np.ndarray, mains: np.ndarray, antis: np.ndarray) -> np.ndarray:
    """Diagonalizes each square along two symmetrically placed transversals, given as their column in each row."""
    order, each = mains.shape[1], np.arange(len(squares))[:, None]
    opposites, lines = mains.argsort(axis=1)[each, antis], np.arange(order)
    by_pair = (np.sign(lines - opposites) * (order - np.minimum(lines, opposites))).argsort(axis=1)
    return np.asarray(squares[each[:, :, None], by_pair[:, :, None], mains[each, by_pair][:, None, :]])


def _has_a_mate(seed: np.ndarray) -> Generator[None, None, bool]:
    mates = MateSearch(seed)
    for step in search(mates.rule, mates.lists, listing=False, budget=_SEARCH_BUDGET):
        if step.found:
            return True
        yield
    return False


def _decide(seeds: np.ndarray, known: dict[bytes, bool]) -> Generator[None, None, list[bool]]:
    """Returns whether each seed has a mate. Relatives often share a main class, so `known` caches its verdict."""
    least, _ = yield from main_classes(seeds)
    new = {seed.tobytes(): index for index, seed in enumerate(least) if seed.tobytes() not in known}
    _, counts = yield from count_mates_quickly(least[list(new.values())])
    for (key, index), mates in zip(new.items(), counts.tolist(), strict=True):
        known[key] = (yield from _has_a_mate(least[index])) if mates == GAVE_UP else mates > 0
    return [known[seed.tobytes()] for seed in least]


class RelativeSearch:
    """The buffers of one thread, for squares of one order. They grow to hold any number of transversals."""

    def __init__(self, order: int) -> None:
        self.order, self._buffers = order, new_workspace(1024)
        self._transversal_buffers = new_transversal_buffers(order, diagonal=False)
        self._none = np.empty((0, order, order), np.int8)

    def list_transversals(self, square: np.ndarray) -> int:
        """Lists a square's transversals in the buffers, and returns their number."""
        count = find_transversals(self._transversal_buffers, square, self._buffers.transversals[0])
        if count <= self._buffers.transversals.shape[1]:
            return count
        self._buffers = new_workspace(2 * count)
        return self.list_transversals(square)

    def with_a_mate(self, square: np.ndarray, share: int = 0, shares: int = 1) -> Generator[None, None, Found]:
        """Tests the relatives of a Latin square, or only one of `shares` disjoint shares of them."""
        square = np.ascontiguousarray(square, np.int8)
        if self.order == 1:  # its two diagonals are one transversal
            return Found(int(share == 0), square[None][: share == 0])
        count, tested, found, begins, is_done = self.list_transversals(square), 0, [], True, False
        known: dict[bytes, bool] = {}
        while not is_done:
            yield
            tried, is_promising, is_done = try_relatives(self._buffers, square, count, share, shares, begins)
            tested, begins = tested + tried, False
            if is_promising:
                kept = np.flatnonzero(self._buffers.verdicts[:tried] != NO_MATE)
                verdicts, (which, ones, others) = self._buffers.verdicts[kept], self._buffers.relatives[kept].T
                packed, has_a_mate = self._buffers.transversals, verdicts != UNDECIDED
                mains, antis = (columns_of(packed[which, numbers], self.order) for numbers in (ones, others))
                seeds = relatives_from(conjugates(square)[which], mains, antis)
                if not has_a_mate.all():
                    has_a_mate[~has_a_mate] = yield from _decide(seeds[~has_a_mate], known)
                found.append(seeds[has_a_mate])
        return Found(tested, np.concatenate(found) if found else self._none)
