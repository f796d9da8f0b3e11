"""One unit of a search: it chooses the walks, keeps their rare squares, and hands some to a collector.

A **mode** is a way to choose a walk. Each has a share of the time, which grows with its rate of new values.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import factorial, inf

import numpy as np

from ..squares.board import are_latin
from ..steps import Steps
from .archive import Archive, beside_gaps, least_crowded, near_the_ends, rarely_visited, sorted_keys
from .collectors import Collector, DiagonalTransversalCollector, KeyCollector, property_of
from .draws import Draws
from .goal import Goal
from .groups import trivial_group
from .starts import symmetric_square
from .walk import MAX_KEY, RARE_KEYS
from .walks import Trace, Walks
from .with_mates import EveryRelativeCollector, LikelyRelativeCollector, NeighbourCollector

_PARENTS_PER_DRAW = 16


def new_collector(goal: Goal, sample: Archive, draws: Draws) -> Collector:
    if goal.needs_mates():
        by_order = {11: LikelyRelativeCollector, 12: NeighbourCollector}
        return by_order.get(goal.order, EveryRelativeCollector)(goal, sample, draws)
    return (KeyCollector if goal.value_is_key() else DiagonalTransversalCollector)(goal, sample, draws)


def archive_of(goal: Goal, squares: np.ndarray, random_seed: int) -> Steps[Archive]:
    """Returns the archive of a user's Latin squares, with the value of each seed among them that meets the goal."""
    keys = yield from property_of(squares, "intercalates" if goal.by_intercalates() else "transversals")
    collector, are_seeds = new_collector(goal, Archive(), Draws(random_seed)), are_latin(squares, diagonals=True)
    yield from collector.admit(squares[are_seeds])
    collector.max_cost = len(squares) * goal.start_cost()
    others = keys[~are_seeds]
    yield from collector.take(Trace(squares[~are_seeds], others, np.zeros_like(others), 0), collector.max_cost)
    elites = dict(zip(keys.tolist(), squares, strict=True))
    return Archive(elites, collector.seeds, collector.mates, *np.unique(keys, return_counts=True))


@dataclass
class _Mode:
    """A mode, with its fixed share of the time, and the nominal microseconds and the new values that it has had.

    `walks` yields the trace of each walk of one turn, and None as a heartbeat.
    """

    walks: Callable[[], Iterator[Trace | None]]
    share: float
    cost: float = 0
    finds: int = 0


def _next_mode(modes: list[_Mode]) -> _Mode:
    """Returns the mode that is furthest behind. Half the time goes by the fixed shares, and half by the finds."""
    finds = sum(mode.finds for mode in modes) + 10
    return min(modes, key=lambda mode: mode.cost / (mode.share + mode.finds / finds))


class Search:
    """It starts from a sample of the archive, and is used once."""

    def __init__(self, goal: Goal, sample: Archive, random_seed: int) -> None:
        self._goal, self._sample, self._draws = goal, sample, Draws(random_seed)
        self._walks, self._collector = Walks(goal, self._draws), new_collector(goal, sample, self._draws)
        self._visits = self._walks.walker.visits
        self._visits[sample.keys] = sample.visits
        self._highest = int(sample.keys.max(initial=0))
        self._elites, self._new_elites = dict(sample.elites), dict[int, np.ndarray]()
        self._queues = defaultdict[object, list[int]](list)  # parents are drawn in batches

    def _visited(self) -> np.ndarray:
        return np.flatnonzero(self._visits[: self._highest + 1] > 0)

    def _parent(self, choose: Callable[..., list[int]]) -> int:
        """Returns the key of an elite, as one of the functions of `archive` draws it."""
        if not (queue := self._queues[choose]):
            by_visits = () if choose is near_the_ends else (keys := self._visited(), self._visits[keys])
            queue += choose(sorted_keys(self._elites), *by_visits, _PARENTS_PER_DRAW, self._draws)
        return queue.pop()

    def _either_end(self) -> int:
        """Few intercalates are easy to reach, so it aims at those less often."""
        return 0 if self._draws.one_in(6 if self._goal.by_intercalates() else 2) else MAX_KEY

    def _outwards(self, key: int) -> int:
        """Returns the end of the spectrum that lies beyond a key, as seen from the key of a typical square."""
        order = self._goal.order
        typical = order * order // 4 if self._goal.by_intercalates() else factorial(order) ** 2 * 3 // 5 // order**order
        return 0 if key < typical else MAX_KEY

    def _walk_from(self, square: np.ndarray, target: int, key: int = 0) -> Trace:
        """Walks with some of a square's symmetries, or none, and with a random slack that suits its key."""
        group = trivial_group() if self._draws.one_in(3) else self._walks.random_subgroup(square)
        slack = self._draws.choice([0, 0, 1 + key // 200, 2 + key // 50, 4 + key // 10])
        return self._walks.with_group(square, group, target, slack)

    def _symmetric_start(self) -> Iterator[Trace]:
        square, group = symmetric_square(self._walks.walker.orbits, self._draws)
        yield self._walks.with_group(square, group, self._either_end())

    def _product_start(self) -> Iterator[Trace]:
        yield (trace := self._walks.from_a_product(target := self._either_end()))
        yield self._walk_from(trace.squares[trace.best].copy(), target, int(trace.keys[trace.best]))

    def _resized_start(self) -> Iterator[Trace]:
        target = self._either_end()
        if (square := self._walks.resized_product(target)) is not None:
            yield self._walk_from(square, target)

    def _annealed_start(self) -> Iterator[Trace]:
        target = self._either_end() if self._goal.needs_mates() or self._draws.one_in(3) else 0
        yield self._walk_from(self._walks.annealed_square(few=target == 0), target)

    def _push_an_end(self) -> Iterator[Trace]:
        key = self._parent(near_the_ends)
        yield self._walk_from(self._elites[key], self._outwards(key), key)

    def _explore(self) -> Iterator[Trace]:
        key = self._parent(least_crowded)
        target = self._draws.choice([*[self._outwards(key)] * 3, key, RARE_KEYS, self._either_end()])
        yield self._walk_from(self._elites[key], target, key)

    def _fill(self) -> Iterator[Trace]:
        key = self._parent(rarely_visited)
        yield self._walk_from(
            self._elites[key], self._draws.choice([key, RARE_KEYS, RARE_KEYS, self._outwards(key)]), key
        )

    def _from_a_seed(self) -> Iterator[Trace | None]:
        """Where a value is not the key, or needs a mate, the seeds are better parents than the elites."""
        old, new = self._sample.seeds, self._collector.seeds
        if not (queue := self._queues[None]):
            values = np.union1d(sorted_keys(old), sorted_keys(new))
            for choose in (near_the_ends, beside_gaps):
                queue += choose(values, _PARENTS_PER_DRAW, self._draws)
        if queue:
            seed = new[value] if (value := queue.pop()) in new else old[value]
            if self._is_within_budget():
                yield from (None for _ in self._collector.revisit(seed))
            key = value if self._goal.value_is_key() else 0
            yield self._walk_from(seed, self._draws.choice([0, MAX_KEY, key or RARE_KEYS, key or RARE_KEYS]), key)

    def _modes(self) -> list[_Mode]:
        """Each starts as if part of a walk were done, or a short unit would always take the same few modes."""
        percentages = {  # for intercalates, for transversals, and where mates matter
            self._symmetric_start: (25, 20, 20),
            self._product_start: (15, 8, 8),
            self._resized_start: (20, 4, 2),
            self._annealed_start: (0, 12, 8),
            self._push_an_end: (15, 15, 5),
            self._explore: (12, 17, 9),
            self._fill: (10, 16, 8),
            self._from_a_seed: (3, 8, 40),
        }
        column = 2 if self._goal.needs_mates() else int(not self._goal.by_intercalates())
        walk_cost = self._walks.max_steps * self._goal.step_cost()
        return [
            _Mode(walks, shares[column] / 100, walk_cost * self._draws.below(100) / 100)
            for walks, shares in percentages.items()
            if shares[column]
        ]

    def _keep_elites(self, trace: Trace) -> None:
        """Keeps the square of each new key. Now and then the walk's best replaces an elite, for variety."""
        kept = np.flatnonzero(trace.earlier_visits == 0).tolist()
        if trace.best and self._draws.one_in(2):
            kept.append(trace.best)
        for index in kept:
            key = int(trace.keys[index])
            self._elites[key] = self._new_elites[key] = trace.squares[index].copy()
            self._highest = max(self._highest, key)

    def _budget(self) -> float:
        return self._walks.squares * self._goal.collecting_cost()

    def _is_within_budget(self) -> bool:
        return self._collector.cost <= self._budget()

    def _walk_in(self, mode: _Mode, may_collect: bool) -> Steps[None]:
        collector = self._collector
        cost, finds = self._walks.cost() + collector.cost, len(collector.seeds)
        for trace in mode.walks():
            if trace is not None:
                self._keep_elites(trace)
                yield from collector.take(trace, self._budget() if may_collect else -inf)
            yield None
        mode.cost += self._walks.cost() + collector.cost - cost + 100
        mode.finds += len(collector.seeds) - finds

    def _found(self) -> Archive:
        keys = self._visited()
        visits = self._visits[keys]
        visits[keys.searchsorted(self._sample.keys)] -= self._sample.visits
        seeds, mates = self._collector.seeds, self._collector.mates
        return Archive(self._new_elites, seeds, mates, keys[visits > 0], visits[visits > 0])

    def run(self, squares: int) -> Steps[Archive]:
        """Walks until it has evaluated so many squares, and returns what is new."""
        # Walks go on while the collector is over its budget. Their finds say little, so they are accounted apart.
        self._collector.max_cost = 1.5 * squares * self._goal.collecting_cost()
        modes = {is_within_budget: self._modes() for is_within_budget in (False, True)}
        while self._walks.squares < squares:
            own = modes[may_collect := self._is_within_budget()]
            yield from self._walk_in(_next_mode(own) if self._elites else own[0], may_collect)  # that needs no parent
            yield min(self._walks.squares / squares, 1)
        return self._found()
