"""The best published bounds on the values of a property, for the orders from 10, where no exact figure is known.

They are in `bounds.json`, which is from the OEIS and has its own licence, CC BY-SA 4.0.
"""

import json
from pathlib import Path
from typing import Literal, NamedTuple

from . import SEQUENCES, Sequence

Measure = Literal["least", "most", "values"]  # a property's minimum, its maximum, and its number of distinct values


class Bound(NamedTuple):
    """The record for one measure of a property, over the seeds of one order.

    Attributes:
        value: The best that anyone has published.
        is_upper: Whether the true figure is at most `value`, as for a minimum. Otherwise it is at least `value`.
        oeis: The entry that gives it.
        revised: When our copy of that entry was revised, as "2025-10" or "2023". A later record may exist.
    """

    value: int
    is_upper: bool
    oeis: str
    revised: str

    def is_beaten_by(self, value: int) -> bool:
        """Returns whether finding this figure sets a new record."""
        return value < self.value if self.is_upper else value > self.value


_ENTRIES = json.loads(Path(__file__).with_name("bounds.json").read_bytes())["sequences"]
_BOUNDS = {
    (entry["property"], entry["measure"], int(order), entry["with_a_mate"]): Bound(
        value, entry["measure"] == "least", oeis, entry["revised"]
    )
    for oeis, entry in _ENTRIES.items()
    for order, value in entry["bounds"].items()
}
_SEQUENCES = {(entry["property"], entry["measure"], entry["with_a_mate"]): oeis for oeis, entry in _ENTRIES.items()}
SUBJECTS = {oeis: subject for subject, oeis in _SEQUENCES.items()}


def sequence_of(property_name: str, measure: Measure, *, with_a_mate: bool = False) -> Sequence | None:
    """Returns the sequence of one measure of a property, with its exact terms, or None if the OEIS has none."""
    return SEQUENCES.get(_SEQUENCES.get((property_name, measure, with_a_mate), ""))


def best_bound(property_name: str, measure: Measure, order: int, *, with_a_mate: bool = False) -> Bound | None:
    """Returns the published bound over all the seeds of an order, or over those with a mate, or None if it has none."""
    return _BOUNDS.get((property_name, measure, order, with_a_mate))
