"""The result of `spectrum`: its figures beside the published ones, and its list for the OEIS."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Self

import pyarrow as pa

from magicseeds.core.published import SOURCE
from magicseeds.core.published.bounds import Measure, best_bound, sequence_of
from magicseeds.core.spectra.goal import Goal
from magicseeds.core.squares.symmetry import normalize_first_row

from ...display.amounts import pluralize
from ...display.page import Comparison, Relation, compared
from ...errors import InputError
from ...formats.columns import square_column, squares_of
from ...job.base import RunTable
from ...job.result import Result
from ...store.digest import UNIQUE

PAIRS = pa.schema(
    [pa.field("value", pa.int64()), *(pa.field(name, pa.string(), metadata=UNIQUE) for name in ("square", "mate"))]
)
# For each measure: its title, and how what a search finds must relate to the true figure.
MEASURES: dict[Measure, tuple[str, Relation]] = {
    "values": ("Values", "at most"),
    "least": ("Least", "at least"),
    "most": ("Most", "at most"),
}


def comparison_of(goal: Goal, measure: Measure, figure: int) -> Comparison:
    """Sets a figure that a search found beside the published one, which may be exact, a bound or missing."""
    (title, relation), subject = MEASURES[measure], (goal.property, measure)
    sequence = sequence_of(*subject, with_a_mate=goal.with_mate)
    bound = best_bound(*subject, goal.order, with_a_mate=goal.with_mate)
    return compared(title, figure, sequence, goal.order, relation, bound)


@dataclass(frozen=True)
class PublishedSpectrum:
    """The published figures for a spectrum, from our copy of the OEIS. Each is None if that has none.

    Attributes:
        values: The number of different values.
        least, most: The extreme values.
        bounds: The names of those three that are not exact, but only the best that anyone had found.
        oeis: The A-number of each that is published, by its name.
    """

    values: int | None
    least: int | None
    most: int | None
    bounds: list[str]
    oeis: dict[str, str]


def published_spectrum(goal: Goal) -> PublishedSpectrum:
    each = {measure: comparison_of(goal, measure, 0) for measure in MEASURES}
    values, least, most = (comparison.published for comparison in each.values())
    return PublishedSpectrum(
        values,
        *((None, None) if values == 0 else (least, most)),  # the OEIS writes 0 for the extremes of no seeds
        bounds=[measure for measure, comparison in each.items() if comparison.bound],
        oeis={measure: comparison.oeis for measure, comparison in each.items() if comparison.oeis},
    )


def _verdict(comparison: Comparison) -> str:
    if comparison.published is None:
        return "none is published"
    if comparison.bound:
        source = f"{comparison.oeis}, as of {comparison.bound.revised}"
        return f"{comparison.verdict}: the published bound is {comparison.published:,} ({source})"
    relation = "equals" if comparison.value == comparison.published else "is short of"
    return f"{relation if comparison.holds else 'CONTRADICTS'} the exact {comparison.published:,} ({comparison.oeis})"


@dataclass(frozen=True, repr=False)
class SpectrumResult(Result):
    """The result of `spectrum`. Its rows have each `value`, ascending, with a `square` that has it.

    Its figures are bounds: the search may have missed values, between the extremes or beyond them.

    Attributes:
        complete: Whether the search has run to its end. It does not say that the spectrum is whole.
        order, property, with_mate: The arguments of those names.
        values: How many different values it found.
        least, most: The extreme values that it found, or None if it found none.
        squares: How many Latin squares it evaluated, with those of the source.
        published: The published figures.
    """

    order: int
    property: str
    with_mate: bool
    values: int
    least: int | None
    most: int | None
    squares: int
    published: PublishedSpectrum

    _in_repr = ("order", "property", "values", "least", "most")

    def _with_pairs(self, pairs: pa.Table) -> Self:
        vars(self)["_pairs"] = pairs
        return self

    def _with_table(self, table: RunTable) -> Self:
        """Its rows are the spectrum, and not the parts of the archive that the run's blocks hold."""
        return super()._with_table(replace(table, size=self.values, read=partial(iter, [self.to_arrow()])))

    def to_arrow(self) -> pa.Table:
        """Returns the spectrum as an Arrow table."""
        return vars(self)["_pairs"].drop_columns("mate")

    def pair_table(self) -> pa.Table:
        """Returns the spectrum of a search `with_mate`, with a mate of each seed in a third column, `mate`."""
        if not self.with_mate:
            raise InputError("only a search with `with_mate` keeps a mate of each seed")
        return vars(self)["_pairs"]

    def to_json(self) -> dict[str, Any]:
        squares = {name: square for name, _, square in self._extremes()}
        extremes = {f"{name}_square": squares.get(name) for name in ("least", "most")}
        return super().to_json() | {"published": asdict(self.published)} | extremes

    def to_oeis_list(self) -> str:
        """Returns a text file to attach to an OEIS entry: a line with each value and its seed, and any mate.

        As in the OEIS, the first row of each square ascends. Comments at the top say how to read it.
        """
        rows, order = vars(self)["_pairs"], self.order
        names = ["square", "mate"][: 1 + self.with_mate]
        columns = [square_column(normalize_first_row(squares_of(rows[name], order))).to_pylist() for name in names]
        mate = ", then an orthogonal diagonal Latin square" * self.with_mate
        comments = [
            f"{pluralize(self.values, 'value')} of the number of {self._noun()} of a diagonal Latin square of order "
            f"{order}{' that has an orthogonal mate' * self.with_mate}.",
            f"Each line has a value, then a square that has it{mate}.",
            "A square is written row by row, with one of the characters 0-9 and a-z for each cell.",
            "They come from a search by magicseeds, so more values may exist.",
        ]
        lines = (" ".join(map(str, row)) for row in zip(rows["value"].to_pylist(), *columns, strict=True))
        return "".join(f"{line}\n" for line in (*(f"# {comment}" for comment in comments), *lines))

    def _noun(self) -> str:
        return self.property.replace("_", " ")

    def _extremes(self) -> list[tuple[str, int, str]]:
        """Returns the name, the value and the seed of each extreme."""
        rows = self.to_arrow()
        ends = {"least": 0, "most": -1} if self.values else {}
        return [(name, rows["value"][end].as_py(), rows["square"][end].as_py()) for name, end in ends.items()]

    def _comparisons(self) -> list[Comparison]:
        goal = Goal(self.order, self.property, self.with_mate)
        figures = {measure: getattr(self, measure) for measure in MEASURES}
        return [comparison_of(goal, measure, figure) for measure, figure in figures.items() if figure is not None]

    def _flaws(self) -> list[str]:
        wrong = (each for each in self._comparisons() if each.oeis and not each.bound and not each.holds)
        return [f"{each.title}: {each.value:,} {_verdict(each)}" for each in wrong]

    def _headline(self) -> str:
        span = f", from {self.least:,} to {self.most:,}," if self.values > 1 else ""
        return (
            f"Order {self.order}, {self._noun()}{' of seeds with a mate' * self.with_mate}: "
            f"{pluralize(self.values, 'value')}{span} in {pluralize(self.squares, 'Latin square')}."
        )

    def _caveat(self) -> str:
        if self.values == self.published.values and "values" not in self.published.bounds:
            return "It has as many values as the exact figure, so this is the whole spectrum."
        return "A search gives bounds, and not exact figures: other values may exist, also beyond these extremes."

    def _findings(self) -> Iterator[str]:
        yield self._headline()
        for comparison in (comparisons := self._comparisons()):
            yield f"{comparison.title:<6} {comparison.value:>11,}  {_verdict(comparison)}"
        yield self._caveat()
        if any(comparison.oeis for comparison in comparisons):
            yield f"The published figures are from {SOURCE}."
        for name, _, square in self._extremes():
            yield f"A seed with the {name}: {square}"
