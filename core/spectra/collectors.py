"""Turns the Latin squares of the walks into seeds with new values. `with_mates` does that where mates matter."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from math import inf

import numpy as np

from ..properties.registry import compute_in_steps
from ..relatives.counts import Counted, RelativeCounter
from ..relatives.search import conjugates, relatives_from
from ..steps import Steps, as_heartbeats
from .archive import Archive
from .cover import cost_of, new_cover
from .diagonals import draw_diagonals
from .draws import Draws
from .goal import Goal
from .walk import MAX_KEY
from .walks import Trace

_DIAGONAL_TRIES = 48
_MAINS_PER_BATCH, _MAX_BATCH = 512, 2048


def property_of(squares: np.ndarray, name: str) -> Steps[np.ndarray]:
    """Computes one property with the code of `analyse`. It yields only heartbeats."""
    return (yield from as_heartbeats(compute_in_steps(squares, [name])))[name]


class Collector(ABC):
    """Keeps a seed for each new value.

    Attributes:
        seeds, mates: The new ones, as in `Archive`.
        is_known: For each value, whether it has a seed, here or from earlier rounds.
        cost, max_cost: The nominal microseconds that it has taken, and after which it stops even while it finds more.
    """

    def __init__(self, goal: Goal, sample: Archive, draws: Draws) -> None:
        self.goal, self.draws, self.cost, self.max_cost = goal, draws, 0.0, inf
        self.seeds, self.mates = dict[int, np.ndarray](), dict[int, np.ndarray]()
        self.is_known = np.zeros(MAX_KEY + 1, bool)
        self.is_known[sample.values] = True

    def keep(self, values: np.ndarray, seeds: np.ndarray) -> None:
        for value, seed in zip(values.tolist(), seeds, strict=True):
            if not self.is_known[value]:
                self.seeds[value], self.is_known[value] = seed.copy(), True

    def candidates(self, trace: Trace) -> np.ndarray:
        """Returns the indices of the squares that may give a new value: one for each key, with the rarest key first."""
        usable = np.flatnonzero(~self.is_known[trace.keys] if self.goal.value_is_key() else trace.keys)
        if not self.goal.by_intercalates():
            usable = usable[trace.keys[usable] > 0]
        firsts = np.sort(usable[np.unique(trace.keys[usable], return_index=True)[1]])
        return np.asarray(firsts[trace.earlier_visits[firsts].argsort(kind="stable")])

    @abstractmethod
    def take(self, trace: Trace, budget: float) -> Steps[None]:
        """Looks for new values in the squares of a walk, until `cost` exceeds the budget."""

    def admit(self, seeds: np.ndarray) -> Steps[None]:
        """Keeps every new value among a user's seeds, whatever it costs."""
        self.keep((yield from property_of(seeds, self.goal.property)), seeds)

    def revisit(self, seed: np.ndarray) -> Steps[None]:
        """Looks for new values around a seed of the archive, before a walk from it."""
        yield from ()


class KeyCollector(Collector):
    """For a property that is the key, so that any one relative will do."""

    def __init__(self, goal: Goal, sample: Archive, draws: Draws) -> None:
        super().__init__(goal, sample, draws)
        self._cover, self._diagonals = new_cover(goal.order), np.empty((2, goal.order), np.int64)

    def take(self, trace: Trace, budget: float) -> Steps[None]:
        """A new key is always tried, and only failures count against the budget."""
        left, failures = self.candidates(trace), 0
        while len(left) and (self.cost <= budget or (trace.earlier_visits[left[0]] == 0 and failures < 3)):
            before = cost_of(self._cover)
            fits, seeds = self._diagonalize(trace.squares[left])
            self.keep(trace.keys[left[fits]], seeds)
            if not fits[0]:
                self.cost, failures = self.cost + cost_of(self._cover) - before + 100, failures + 1
            left = left[1:][~fits[1:]]
            yield None

    def _diagonalize(self, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Finds diagonals for the first square. Returns which squares agree with it on those cells, and their seeds."""
        views, diagonals = conjugates(squares[0]), self._diagonals
        attempt = draw_diagonals(self._cover, views, self.draws.stream, _DIAGONAL_TRIES, diagonals)
        if attempt == _DIAGONAL_TRIES:
            return np.zeros(len(squares), bool), squares[:0]
        view, lines = attempt % 3, np.arange(self.goal.order)
        entries = views[view, lines, diagonals]
        rows, columns = [(lines, diagonals), (lines, entries), (entries, diagonals)][view]
        cells = squares[:, rows, columns]
        fits = (cells == cells[0]).all(axis=(1, 2))
        mains, antis = diagonals[:, None].repeat(fits.sum(), axis=1)
        return fits, relatives_from(conjugates(squares[fits])[view], mains, antis)


class CountingCollector(Collector):
    """The base of those that count the diagonal transversals of a square's relatives."""

    def __init__(self, goal: Goal, sample: Archive, draws: Draws) -> None:
        super().__init__(goal, sample, draws)
        self.counter = RelativeCounter(goal.order)

    def take(self, trace: Trace, budget: float) -> Steps[None]:
        """A find extends the budget."""
        for index in self.candidates(trace).tolist() if self.cost <= budget else []:
            cost, finds = self.cost, len(self.seeds)
            yield from self.collect(trace.squares[index])
            if len(self.seeds) > finds:
                budget = min(budget + 3 * (self.cost - cost), self.max_cost)
            if self.cost > budget:
                return

    @abstractmethod
    def collect(self, square: np.ndarray) -> Steps[None]:
        """Looks for new values among the relatives of a Latin square."""

    def relatives(self, square: np.ndarray) -> Iterator[Counted]:
        """Yields the relatives of one conjugate in batches, in a random order."""
        self.counter.set_square(square)
        count = self.counter.transversals
        self.cost += 30 + 2 * self.goal.transversal_cost() + count / 50
        for batch in self.counter.batches(self.draws.below(count), _MAINS_PER_BATCH, _MAX_BATCH):
            self.cost += 15 + (0.1 + count / 25_000) * (min(count, _MAINS_PER_BATCH) + len(batch.counts))
            yield batch

    def random_conjugate(self, square: np.ndarray) -> np.ndarray:
        return np.asarray(conjugates(square)[self.draws.below(3)])


class DiagonalTransversalCollector(CountingCollector):
    """Each relative has its own value. It goes on through those of a square while they give new ones."""

    def collect(self, square: np.ndarray) -> Steps[None]:
        idle = tried = 0
        for batch in self.relatives(self.random_conjugate(square)):
            new, tried = np.flatnonzero(~self.is_known[batch.counts]), tried + 1
            if len(new):
                values, firsts = np.unique(batch.counts[new], return_index=True)
                self.keep(values, self.counter.seeds(batch.diagonals[new[firsts]]))
            idle = 0 if len(new) else idle + 1
            if idle > 1 + tried // 4 or self.cost > self.max_cost:
                return
            yield None
