"""The collectors of seeds that have a mate.

Such seeds are rare from order 10, and come from two sources: the relatives of symmetric squares, and the mates of those
already found. A mate has a mate, and is often a square with no symmetry at all.
"""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from ..partitions.options import as_seeds
from ..partitions.search import Step, search
from ..properties.mates import GAVE_UP, MateSearch, count_mates_quickly
from ..relatives.search import RelativeSearch
from ..squares.main_classes import main_classes
from ..steps import Steps
from .archive import Archive
from .collectors import CountingCollector, property_of
from .draws import Draws
from .goal import Goal
from .groups import random_subgroup
from .points import INDEX, ROLE
from .symmetries import new_matcher
from .trades import neighbours
from .walks import Trace

_STEP_WORDS, _STEP_COST, _SEARCH_COST = 1_000_000, 500, 200  # a search's budget for a step, and nominal microseconds
_MAX_SEEDS = 64  # from one square or one search, since they are much alike
_PATIENCES = [8] * 8 + [60] * 3 + [400]  # in steps of a search; the rare long ones reach the mates of poorer seeds
_CHEAP_COUNT_STEPS = 100
_NEIGHBOUR_STEPS, _MAX_NEIGHBOURS, _MAX_FAILURES = 30, 16, 2


class MateCollector(CountingCollector):
    """Its subclasses choose the relatives to test."""

    def __init__(self, goal: Goal, sample: Archive, draws: Draws) -> None:
        super().__init__(goal, sample, draws)
        self._counted = {seed.tobytes() for seed in sample.seeds.values()}  # for `mates`, the classes that it has tried

    @abstractmethod
    def _collect_with_a_mate(self, square: np.ndarray) -> Steps[None]: ...

    def collect(self, square: np.ndarray) -> Steps[None]:
        if not self.goal.with_mate and not self.is_known[0]:  # 0 is a number of mates too
            for batch in islice(self.relatives(square), 1):
                yield from self._keep_by_mates(self.counter.seeds(batch.diagonals[:1]))
        yield from self._collect_with_a_mate(square)

    def candidates(self, trace: Trace) -> np.ndarray:
        """Their order is random, since the squares with the rarest keys are the slowest to test."""
        return self._some(super().candidates(trace))

    def revisit(self, seed: np.ndarray) -> Steps[None]:
        yield from self._try(seed)

    def admit(self, seeds: np.ndarray) -> Steps[None]:
        if not self.goal.with_mate:
            yield from super().admit(seeds)
            return
        for value, seed in zip((yield from property_of(seeds, self.goal.property)).tolist(), seeds, strict=True):
            if not self.is_known[value]:
                yield from self._keep_pair(value, seed, None)

    def _some(self, items: np.ndarray, count: int = _MAX_SEEDS) -> np.ndarray:
        return np.asarray(items[self.draws.fractions(len(items)).argsort(kind="stable")[:count]])

    def _steps(self, seed: np.ndarray, listing: bool) -> Iterator[tuple[Step, np.ndarray]]:
        """Yields each step of a search for a seed's mates, with some that it listed. They come in a random order."""
        self.cost += _SEARCH_COST + 3 * self.goal.transversal_cost()
        mates = MateSearch(seed)
        lists = [self._some(options, len(options)) for options in mates.lists]
        with closing(search(mates.rule, lists, listing=listing, budget=_STEP_WORDS)) as steps:
            for step in steps:
                self.cost += _STEP_COST * (step.fraction_done < 1)
                yield step, as_seeds(mates.rule, self._some(step.partitions))

    def _find_a_mate(self, seed: np.ndarray, max_steps: int | None = None) -> Steps[np.ndarray | None]:
        for _, mates in islice(self._steps(seed, listing=True), max_steps):
            if len(mates):
                return np.asarray(mates[0])
            yield None
        return None

    def _try(self, seed: np.ndarray) -> Steps[None]:
        """Searches for mates of a seed, and keeps the new values among it and them, until none has come for a while."""
        patience, idle = self.draws.choice(_PATIENCES), 0
        for step, mates in self._steps(seed, listing=True):
            known = len(self.seeds)
            if step.found:
                yield from self._keep_pairs(np.stack([seed, *mates]), np.stack([mates[0], *[seed] * len(mates)]))
            idle = 0 if len(self.seeds) > known else idle + 1 + 2 * step.found
            if idle > patience or self.cost > self.max_cost:
                return
            yield None

    def _keep_pairs(self, seeds: np.ndarray, mates: np.ndarray | None = None) -> Steps[None]:
        """Keeps the new values among seeds that have a mate. If their mates are not given, it finds them."""
        if self.goal.property == "mates":
            yield from self._keep_by_mates(seeds)
            return
        values = yield from property_of(seeds, self.goal.property)
        self.cost += 100 + len(seeds) * self.goal.step_cost()
        for index, value in enumerate(values.tolist()):
            if not self.is_known[value]:
                yield from self._keep_pair(value, seeds[index], None if mates is None else mates[index])

    def _keep_pair(self, value: int, seed: np.ndarray, mate: np.ndarray | None) -> Steps[None]:
        """Keeps a seed with a new value. If it needs a mate and none is given, it searches until it knows."""
        if self.goal.with_mate:
            if (mate := (yield from self._find_a_mate(seed)) if mate is None else mate) is None:
                return
            self.mates[value] = mate.copy()
        self.keep(np.array([value]), seed[None])

    def _keep_by_mates(self, seeds: np.ndarray) -> Steps[None]:
        """Counts the mates of each main class that it has not met."""
        classes, _ = yield from main_classes(seeds)
        self.cost += 100 + 10 * len(seeds)
        new = {seed.tobytes(): index for index, seed in enumerate(classes) if seed.tobytes() not in self._counted}
        self._counted.update(new)
        classes = classes[list(new.values())]
        _, counts = yield from count_mates_quickly(classes)
        self.cost += 4 * self.goal.transversal_cost() * len(classes)
        for seed, count in zip(classes, counts.tolist(), strict=True):
            value = (yield from self._count_slowly(seed)) if count == GAVE_UP else count
            if value is not None and not self.is_known[value]:
                yield from self._keep_pair(value, seed, None)

    def _count_slowly(self, seed: np.ndarray) -> Steps[int | None]:
        """Counts a rich seed's mates, or gives up. The longer a count looks, the less often it is finished."""
        total, max_steps = 0, min(_CHEAP_COUNT_STEPS * 1000 / (1 + self.draws.below(1000)), self.max_cost / _STEP_COST)
        for number, (step, _) in enumerate(self._steps(seed, listing=False), 1):
            total += step.found
            if number > 4 and number > max_steps * step.fraction_done:
                return None
            yield None
        return total


class EveryRelativeCollector(MateCollector):
    """Up to order 10, the kernel of `hunt` tests all of a square's relatives in less time than one search takes."""

    def __init__(self, goal: Goal, sample: Archive, draws: Draws) -> None:
        super().__init__(goal, sample, draws)
        self._search = RelativeSearch(goal.order)

    def _collect_with_a_mate(self, square: np.ndarray) -> Steps[None]:
        count = self._search.list_transversals(square)
        # A relative's cost grows steeply with the transversals, so it tests only a share of a rich square's.
        scale, power = {9: (500, 3), 10: (1300, 5)}.get(self.goal.order, (250, 2))
        each = count**power / scale**power
        shares = 1 + int(each)
        tested, seeds = yield from self._search.with_a_mate(square, self.draws.below(shares), shares)
        self.cost += 100 + count * count / 7000 + tested * (0.2 + each)
        if len(seeds):
            yield from self._keep_pairs(seeds := self._some(seeds))
            yield from self._try(seeds[0])


class LikelyRelativeCollector(MateCollector):
    """From order 11 it tests only the relatives that keep a symmetry, and the one with most diagonal transversals."""

    def __init__(self, goal: Goal, sample: Archive, draws: Draws) -> None:
        super().__init__(goal, sample, draws)
        self._matcher = new_matcher(goal.order)

    def _cell_map(self, square: np.ndarray) -> np.ndarray | None:
        """Returns a random symmetry as a map of the cells, or None if it has none that keeps the symbols' role."""
        group, order = random_subgroup(self._matcher, square, self.draws), len(square)
        self.cost += 50
        if len(group) == 1 or group[1, 2 * ROLE] < 2 * ROLE:
            return None
        rows, columns = group[1, :order, None].astype(int), group[1, ROLE : ROLE + order].astype(int)
        return np.asarray(np.minimum(rows, columns) * order + (np.maximum(rows, columns) & INDEX))

    def _collect_with_a_mate(self, square: np.ndarray) -> Steps[None]:
        cell_map = self._cell_map(square := self.random_conjugate(square))
        if cell_map is None and not self.draws.one_in(8):
            return
        batches = list(islice(self.relatives(square), 1 if cell_map is None else 16))
        if not batches:
            return
        counts, diagonals = (np.concatenate(parts) for parts in zip(*batches, strict=True))
        if self.goal.property == "diagonal_transversals":
            counts, diagonals = counts[is_new := ~self.is_known[counts]], diagonals[is_new]
        chosen = counts.argsort(kind="stable")[::-1][:4]
        if cell_map is not None and len(counts):
            self.cost += self.counter.transversals / 10
            symmetric = np.flatnonzero(self.counter.are_kept(diagonals, cell_map))
            chosen = np.concatenate([self._some(symmetric, 16), chosen])
        seeds = self.counter.seeds(diagonals[chosen])
        _, mates = yield from count_mates_quickly(seeds)
        self.cost += 200 + 3 * self.goal.transversal_cost() * len(seeds)
        known = len(self.seeds)
        for tried, seed in enumerate(seeds[mates != 0]):
            if tried > 1 + 2 * (len(self.seeds) - known) or self.cost > self.max_cost:
                return
            yield from self._try(seed)


class NeighbourCollector(LikelyRelativeCollector):
    """At order 12 a rich seed has so many mates that its `neighbours` are likely to have some too."""

    def revisit(self, seed: np.ndarray) -> Steps[None]:
        yield from super().revisit(seed)
        parents = [seed]
        while parents and self.cost <= self.max_cost:
            parents += yield from self._keep_neighbours(parents.pop())

    def _keep_neighbours(self, parent: np.ndarray) -> Steps[list[np.ndarray]]:
        """Keeps the neighbours with a new value and a mate that is quick to find, and returns them."""
        seeds, kept, failures = self._some(neighbours(parent), _MAX_NEIGHBOURS), [], 0
        values = yield from property_of(seeds, self.goal.property)
        self.cost += 300 + len(seeds) * self.goal.step_cost()
        for value, seed in zip(values.tolist(), seeds, strict=True):
            if self.is_known[value]:
                continue
            if (mate := (yield from self._find_a_mate(seed, _NEIGHBOUR_STEPS))) is not None:
                yield from self._keep_pair(value, seed, mate)
                kept.append(seed)
            elif (failures := failures + 1) > _MAX_FAILURES:
                break
        return kept
