"""What a search is for, the orders that it can take, and the nominal costs by which it shares out its time."""

from typing import NamedTuple

from ..properties import mates, transversals
from ..squares.notation import MAX_STRING_ORDER

MIN_ORDER = 4  # orders 2 and 3 have no seeds
MAX_ORDERS = {
    "intercalates": MAX_STRING_ORDER,
    "transversals": transversals.MAX_ORDER,
    "diagonal_transversals": transversals.MAX_ORDER,
    "mates": 11,  # one seed of order 12 can have billions
}
MAX_ORDER_WITH_A_MATE = mates.MAX_ORDER

_TRANSVERSAL_MICROSECONDS = {9: 7, 10: 13, 11: 38, 12: 140, 13: 570, 14: 3000}


class Goal(NamedTuple):
    """The spectrum of a property, over the seeds of an order, or over those with a mate."""

    order: int
    property: str
    with_mate: bool = False

    def by_intercalates(self) -> bool:
        """Returns whether a square's key is its number of intercalates, or else of transversals."""
        return self.property == "intercalates"

    def value_is_key(self) -> bool:
        return self.property in ("intercalates", "transversals")

    def needs_mates(self) -> bool:
        return self.with_mate or self.property == "mates"

    def transversal_cost(self) -> float:
        """Returns the nominal microseconds for counting one square's transversals."""
        return _TRANSVERSAL_MICROSECONDS.get(self.order, 5)

    def step_cost(self) -> float:
        """Returns the nominal microseconds of one step of a walk. A search is paced by these, and never by a clock."""
        if self.by_intercalates():
            return 0.9 + self.order * self.order / 400
        return self.transversal_cost()

    def collecting_cost(self) -> float:
        """Returns the nominal microseconds that go into making seeds, for each step."""
        if self.needs_mates():
            return self.transversal_cost() * (0.3 if self.by_intercalates() else 4)
        return self.step_cost() * (0.1 if self.value_is_key() else 2)

    def square_cost(self) -> float:
        """Returns the nominal microseconds of a whole search, for each square that it evaluates."""
        return self.step_cost() + self.collecting_cost()

    def start_cost(self) -> float:
        """Returns the nominal microseconds for one of a user's squares."""
        mate_cost = {11: 20_000, 12: 100_000}.get(self.order, 1000)
        return 100 + 2 * self.step_cost() + mate_cost * self.needs_mates()
