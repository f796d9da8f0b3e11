"""Runs the walks of one order from Python, and builds the starts that take a walk of their own."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .cover import cost_of
from .draws import Draws
from .goal import Goal
from .groups import random_subgroup, trivial_group
from .orbits import set_group
from .phases import annealed_square, annealing_cost
from .starts import contracted, factors_of, product, prolonged
from .symmetries import new_matcher
from .walk import ANY_SWITCHES, REDRAWS, SHORT_TRADES, TWISTS, Route, new_walker, walk

_MAX_WALK_COST, _PYTHON_COST = 50_000, 150  # nominal microseconds: of a walk's steps, and of choosing the walk
_MIN_STEPS, _MAX_STEPS = 64, 2048
_PATIENCE, _PATIENCE_FOR_CHEAP_STEPS = 24, 200


class Trace(NamedTuple):
    """The squares of a walk, as `Walker` describes them, and the index of the best. The next walk overwrites them."""

    squares: np.ndarray
    keys: np.ndarray
    earlier_visits: np.ndarray
    best: int


class Walks:
    """The buffers of one thread. `squares` counts the squares of its order that it has evaluated."""

    def __init__(self, goal: Goal, draws: Draws) -> None:
        self.goal, self._draws = goal, draws
        self.squares, self._overhead = 0, 0.0
        self.max_steps = min(max(int(_MAX_WALK_COST / goal.step_cost()), _MIN_STEPS), _MAX_STEPS)
        self.walker = new_walker(goal.order, goal.by_intercalates(), self.max_steps)
        self._patience = _PATIENCE_FOR_CHEAP_STEPS if goal.by_intercalates() else _PATIENCE
        self._matcher = new_matcher(goal.order)
        self._best_products = dict[int, tuple[int, np.ndarray]]()  # for each target: the distance, and the square

    def cost(self) -> float:
        """Returns the nominal microseconds that the walks have taken, at this order and at the nearby ones."""
        return self.squares * self.goal.step_cost() + cost_of(self.walker.orbits.cover) + self._overhead

    def _run(self, square: np.ndarray, group: np.ndarray, route: Route) -> Trace:
        walker = self.walker
        walker.squares[0] = square
        if route.step == REDRAWS:
            set_group(walker.orbits, group)
        size, best = walk(walker, group, route, self._draws.stream, self.max_steps)
        self.squares, self._overhead = self.squares + size, self._overhead + _PYTHON_COST
        return Trace(walker.squares[:size], walker.keys[:size], walker.earlier_visits[:size], best)

    def random_subgroup(self, square: np.ndarray) -> np.ndarray:
        return random_subgroup(self._matcher, square, self._draws)

    def with_group(self, square: np.ndarray, group: np.ndarray, target: int, slack: int = 0) -> Trace:
        """Walks by a random kind of step that suits the group. Redrawing is quick only if there are few orbits."""
        orbits = square.size // len(group)
        can_redraw = len(group) > 1 and orbits <= (40 if self.goal.by_intercalates() else 100)
        if can_redraw and self._draws.below(orbits + 30) < 30:
            return self._run(square, group, Route(REDRAWS, 0, target, slack, _PATIENCE))
        step = ANY_SWITCHES if self._draws.one_in(4) else SHORT_TRADES
        return self._run(square, group, Route(step, 0, target, slack, self._patience))

    def annealed_square(self, few: bool) -> np.ndarray:
        self._overhead += annealing_cost(self.goal.order)
        return annealed_square(self.goal.order, few, self._draws)

    def from_a_product(self, target: int) -> Trace:
        """Builds a random product, and twists its blocks towards a target."""
        square, factors = np.zeros((1, 1), np.int8), factors_of(self.goal.order, self._draws)
        for factor in factors:
            square = product(square, factor, self._draws)
        patience = self._patience if len(factors) > 1 else 0
        return self._run(square, trivial_group(), Route(TWISTS, factors[-1], target, 0, patience))

    def _good_product(self, target: int) -> np.ndarray:
        """Builds one more product. Returns it or, as often, the best so far."""
        trace = self.from_a_product(target)
        latest = abs(int(trace.keys[trace.best]) - target), trace.squares[trace.best].copy()
        if latest[0] <= self._best_products.get(target, latest)[0]:
            self._best_products[target] = latest
        return self._draws.choice([latest, self._best_products[target]])[1]

    @cached_property
    def _nearby(self) -> dict[int, "Walks"]:
        """The walks of nearby orders. The transversals of a larger square would cost too much."""
        shifts = (-2, -1, 1, 2) if self.goal.by_intercalates() else (-1,)
        orders = [self.goal.order + shift for shift in shifts]
        return {order: Walks(self.goal._replace(order=order), self._draws) for order in orders}

    def resized_product(self, target: int) -> np.ndarray | None:
        """Returns a square that is much like a good product of a nearby order, or None if that fails."""
        composite = [order for order in self._nearby if any(order % factor == 0 for factor in range(2, order))]
        if not composite:
            return None
        before = sum(nearby.cost() for nearby in self._nearby.values())
        square: np.ndarray | None = self._nearby[self._draws.choice(composite)]._good_product(target)
        while square is not None and len(square) != self.goal.order:
            resize, change = (prolonged, 1) if len(square) < self.goal.order else (contracted, -1)
            square = resize(self._nearby.get(len(square) + change, self).walker.orbits, square, self._draws)
        self._overhead += sum(nearby.cost() for nearby in self._nearby.values()) - before
        return square
