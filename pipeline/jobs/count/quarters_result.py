"""The answer of a count by quarters: how far each pattern is, and the classes of fillings that are known."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import hypot
from typing import Any, NamedTuple

from magicseeds.core.quarters.check import ClassCount, class_counts
from magicseeds.core.squares.fillings import filling_classes
from magicseeds.core.stats.estimates import from_sums

from ...display.amounts import counted, with_error
from ...display.tables import text_table
from .base import has_enough_hits
from .result import CountResult


class Filling(NamedTuple):
    """A class of fillings of the two diagonals whose count is known exactly."""

    filling: str  # the least anti-diagonal of the class, from the top row
    class_size: int
    count: int  # type: ignore[assignment]  # the normalized seeds with each filling of the class
    ways: int  # how many independent computations gave that count


class Pattern(NamedTuple):
    pattern: int
    units_done: int
    units: int
    partial_sum: int
    estimate: float | None = None  # of its whole sum, with its standard error, judged by so many units
    estimate_error: float | None = None
    estimate_units: int = 0

    def in_words(self) -> str:
        if self.units_done == self.units:
            return f"Pattern {self.pattern} is finished, with the sum {self.partial_sum:,}."
        progress = f"Pattern {self.pattern} has {self.units_done:,} of its {self.units:,} units"
        if self.estimate is None:
            return f"{progress}."
        return f"{progress}, and will come to about {with_error(self.estimate, self.estimate_error or 0)}."


@dataclass(frozen=True, repr=False)
class QuartersResult(CountResult):
    """The answer of `count` by quarters. If its classes disagree, it gives no total.

    Attributes:
        patterns: How far each pattern is, with its exact sum and its estimate.
        fillings: The classes of fillings that the finished patterns give exactly.
        filling_classes: How many classes of fillings the order has.
        disagreements: A line for each class whose computations gave different counts.
    """

    patterns: list[Pattern] = field(default_factory=list)
    fillings: list[Filling] = field(default_factory=list)
    filling_classes: int = 0
    disagreements: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "patterns": [row._asdict() | {"partial_sum": str(row.partial_sum)} for row in self.patterns],
            "fillings": [row._asdict() | {"count": str(row.count)} for row in self.fillings],
        }

    def flaws(self) -> list[str]:
        return self.disagreements

    def verdict(self) -> str:
        if self.disagreements:
            classes = counted(len(self.disagreements), "class", "classes")
            return f"The check fails: {classes} of fillings came out differently by different ways."
        if not self.fillings:
            return f"None of the {self.filling_classes} classes of fillings is known until a pattern is finished."
        known, single = len(self.fillings), sum(row.ways == 1 for row in self.fillings)
        words = f"Exact counts are known for {known} of the {self.filling_classes} classes of fillings."
        if known > single:
            ways = sum(row.ways for row in self.fillings) - single
            words += f" The check passes for {known - single} of them, computed in {ways} ways that agree."
        if single:
            words += f" For {single} there is only one way, so nothing cross-checks {'them' if single > 1 else 'it'}."
        return words

    def checks(self) -> Iterator[str]:
        yield self.verdict()
        if self.fillings:
            rows = ([row.filling, f"{row.class_size:,}", f"{row.count:,}", str(row.ways)] for row in self.fillings)
            yield text_table(Filling._fields, rows)

    def estimate_basis(self) -> str:
        unfinished = [row for row in self.patterns if row.units_done < row.units]
        names = " and ".join(str(row.pattern) for row in unfinished)
        units = sum(row.estimate_units for row in unfinished)
        basis = f"{units:,} units of pattern{'s' if len(unfinished) > 1 else ''} {names}"
        return basis if len(unfinished) == len(self.patterns) else f"{basis} and the exact sum of the rest"

    def findings(self) -> Iterator[str]:
        if self.disagreements:
            yield "There is no total. `verify(recompute=1, repair=True)` finds the bad units and sets them aside."
            yield from self.disagreements
        else:
            yield from super().findings()
            if not self.complete:
                yield from (row.in_words() for row in self.patterns)
        yield from self.checks()


def _front(blocks: list[range], values: dict[int, int]) -> list[int]:
    """Lists the values up to the first gap, since cheap units finish first. A block with none is another part's."""
    front: list[int] = []
    for block in blocks:
        if any(unit in values for unit in block):
            for unit in block:
                if unit not in values:
                    return front
                front.append(values[unit])
    return front


def _pattern(pattern: int, blocks: list[range], rows: list[dict[str, Any]]) -> Pattern:
    values = {row["unit"]: row["weight"] * int(row["count"]) for row in rows}
    units, front = sum(map(len, blocks)), _front(blocks, values)
    known = Pattern(pattern, len(values), units, sum(values.values()))
    total, squares = sum(front), sum(value**2 for value in front)
    if len(front) < units and not has_enough_hits(total, squares):
        return known
    value, error = from_sums(len(front), total, squares, units, units)
    return known._replace(estimate=value, estimate_error=error, estimate_units=len(front))


def _disagreement(found: ClassCount) -> str:
    return f"the class of the filling {found.filling} came out as {' and '.join(map(str, sorted(set(found.counts))))}"


def summarise_patterns(plain: CountResult, blocks: list[list[range]], rows: list[dict[str, Any]]) -> QuartersResult:
    """`blocks` has the units of each block of each pattern."""
    patterns, finished = [], {}
    for pattern, own_blocks in enumerate(blocks):
        own_rows = [row for row in rows if row["pattern"] == pattern]
        patterns.append(_pattern(pattern, own_blocks, own_rows))
        if patterns[-1].units_done == patterns[-1].units:
            finished[pattern] = [sum(map(int, sums)) for sums in zip(*(row["sums"] for row in own_rows), strict=True)]
    classes = class_counts(plain.order, finished)
    result = QuartersResult(
        **vars(plain),
        patterns=patterns,
        fillings=[Filling(*row[:2], int(row.counts[0]), len(row.counts)) for row in classes if row.agrees],
        filling_classes=len(filling_classes(plain.order)[0]),
        disagreements=[_disagreement(row) for row in classes if not row.agrees],
    )
    if result.disagreements:
        return replace(result, count=None, normalized=None)
    if result.complete or any(row.estimate is None for row in patterns):
        return result
    return replace(
        result,
        running_estimate=sum(row.estimate or 0 for row in patterns),
        running_estimate_error=hypot(*(row.estimate_error or 0 for row in patterns)),
        running_estimate_units=sum(row.estimate_units for row in patterns),
    )
