"""The bounds on the terms past the exact ones: those that are published, and those from our searches.

Ours are in `records.json`, which examples/records.py writes from results/spectra. No code that searches may read them.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from magicseeds.core.published import SEQUENCES
from magicseeds.core.published.bounds import SUBJECTS, best_bound
from magicseeds.core.squares.notation import MAX_STRING_ORDER, from_string, to_string
from magicseeds.core.squares.symmetry import normalize_first_row

from ...display.answers import Answer
from ...display.tables import format_square


@dataclass(frozen=True, repr=False, eq=False)
class OeisBound(Answer):
    """What is known of a term that our copy of the OEIS does not give exactly. It was not computed now.

    Attributes:
        n, order: As in `OeisTerm`.
        is_upper: Whether the term is at most these figures, as a minimum is. Otherwise it is at least these.
        published: The published bound, or None.
        revised: When our copy of that was revised, such as "2025-10". A later record may exist.
        ours: The bound that our own searches give (docs/results.md), or None.
        square: Of an extreme value: a seed that attains ours, with its first row ascending.
        exact: Whether a bound settles the term, as a minimum of 0 does.
    """

    n: int
    order: int
    is_upper: bool
    published: int | None
    revised: str | None
    ours: int | None
    square: np.ndarray | None
    exact: bool

    _in_repr = ("n", "published", "ours", "exact")

    def to_json(self) -> dict[str, Any]:
        figures = {"published": self.published, "ours": self.ours}
        strings = {name: None if figure is None else str(figure) for name, figure in figures.items()}
        return super().to_json() | strings | {"square": None if self.square is None else to_string(self.square)}

    def _text_of(self, figure: int | None) -> str:
        if figure is None:
            return "none"
        return f"{'>=' if not self.is_upper else '<=' if figure else '='} {figure:,}"

    def _lines(self, squares: bool = False) -> Iterator[str]:
        remarks = ["exact, since none can have fewer"] * self.exact
        if self.ours is not None and self.published is not None and self.ours != self.published:
            remarks += ["ours is better"] * ((self.ours < self.published) == self.is_upper)
        published, ours = self._text_of(self.published), self._text_of(self.ours)
        yield f"{self.n:>2}  {self.order:>5}  {published:<17}  {ours:<13}  {'; '.join(remarks)}".rstrip()
        if squares and self.square is not None:
            yield f"\n{format_square(self.square)}\n"


def lines_of_bounds(bounds: list[OeisBound], squares: bool) -> Iterator[str]:
    if bounds:
        revised = next(bound.revised for bound in bounds if bound.revised)
        yield f"Bounds on later terms: those published by {revised}, and those stored by us. None was computed now."
        yield f" n  order  {'published':<17}  ours"
    for bound in bounds:
        yield from bound._lines(squares)


@cache
def _records() -> dict[tuple[str, int, bool], dict[str, Any]]:
    records = json.loads(Path(__file__).with_name("records.json").read_bytes())
    return {(record["property"], record["order"], record["with_mate"]): record for record in records}


def bounds_of(name: str) -> list[OeisBound]:
    """Returns the bounds of a sequence, by ascending order. Most sequences have none."""
    if name not in SUBJECTS:
        return []
    (property_name, measure, with_mate), sequence, bounds = SUBJECTS[name], SEQUENCES[name], []
    for order in range(max(sequence.values) + 1, MAX_STRING_ORDER + 1):
        bound = best_bound(property_name, measure, order, with_a_mate=with_mate)
        record = _records().get((property_name, order, with_mate), {})
        published, ours, seed = bound and bound.value, record.get(measure), record.get(f"{measure}_square")
        if published is not None or ours is not None:
            square = seed and normalize_first_row(from_string(seed)[None])[0].astype(np.int64)
            is_upper, index, revised = measure == "least", sequence.indices_to(order)[-1], bound and bound.revised
            exact = is_upper and 0 in (published, ours)
            bounds.append(OeisBound(index, order, is_upper, published, revised, ours, square, exact))
    return bounds
