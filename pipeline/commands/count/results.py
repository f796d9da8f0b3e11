"""The results of a count of seeds, and of a count of main classes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...choices import CountMethod, Kind, MagicKind
from ...display.amounts import format_with_error, pluralize
from ...job.result import Result


@dataclass(frozen=True, repr=False)
class CountResult(Result):
    """The result of `count`. Its rows are the shards of a stored run.

    Attributes:
        order, method, kind: What was counted, and how. `kind` is None for all seeds.
        count: All the seeds, or the completions of a given square. It is None until the run is complete.
        normalized: The seeds whose main diagonal reads 0 to n − 1. Each stands for n! seeds. It is None until the
            run is complete, and with a given square.
        partial_sum: The exact sum of weight × count over the finished shards.
        running_estimate: The estimated final sum of an unfinished run. `running_estimate_error` is its standard
            error, and `running_estimate_units` is the number of units that it is based on.
    """

    order: int
    method: CountMethod
    count: int | None
    normalized: int | None
    partial_sum: int
    running_estimate: float | None = None
    running_estimate_error: float | None = None
    running_estimate_units: int | None = None
    kind: Kind | None = field(default=None, kw_only=True)

    _in_repr = ("order", "method", "normalized", "count", "complete")
    _noun = "normalized seed"

    def to_json(self) -> dict[str, Any]:
        answer = super().to_json()
        exact = {key: str(answer[key]) for key in ("count", "normalized", "partial_sum") if answer[key] is not None}
        return answer | exact

    def _estimate_basis(self) -> str:
        """Describes the sample that the running estimate is based on."""
        return f"{self.running_estimate_units:,} units, taken in a pseudo-random order"

    def _findings(self) -> Iterator[str]:
        title = f"Order {self.order}, {self.kind or f'by {self.method}'}"
        of_kind = f" of the kind {self.kind}" if self.kind else ""
        if self.count is None:
            yield f"{title}. Exact sum of the finished shards: {self.partial_sum:,}"
        elif self.normalized is None:
            yield f"The square of order {self.order} has {pluralize(self.count, 'completion')}{of_kind}."
        else:
            yield f"{title}: {pluralize(self.normalized, self._noun)}, {self.count:,} in all."
        if self.running_estimate is not None:
            estimate = format_with_error(self.running_estimate, self.running_estimate_error or 0)
            yield f"Running estimate of the whole sum, from {self._estimate_basis()}: {estimate}"


@dataclass(frozen=True, repr=False)
class MagicCountResult(CountResult):
    """The result of `count` with `magic`.

    Attributes:
        count: All the magic squares, or the completions of a given square. It is None until the run is complete.
        normalized: Those in Frénicle's standard form. Each stands for its 8 rotations and reflections. It is None
            until the run is complete, and with a given square.
    """

    kind: MagicKind | None = field(default=None, kw_only=True)  # type: ignore[assignment]

    _noun = "normalized magic square"

    def _findings(self) -> Iterator[str]:
        if self.count == 0 and self.normalized is None:
            of_kind = f" of the kind {self.kind}" if self.kind else ""
            yield f"The square of order {self.order} has no completion{of_kind}."
        else:
            yield from super()._findings()


class BurnsideSummand(NamedTuple):
    """One conjugacy class of moves: its size, and the number of normalized seeds that each of its moves fixes."""

    move: str
    moves: int
    kept: int | None  # the fixed seeds, or None until they are counted


class BurnsideSum(NamedTuple):
    """An orbit count by Burnside's lemma: `total` over `moves`, for the seeds of a kind."""

    kind: str | None
    sign: int  # 1 if its orbits are added to the main classes, and -1 if they are subtracted
    moves: int
    terms: list[BurnsideSummand]

    @property
    def total(self) -> int:
        return sum(each.moves * (each.kept or 0) for each in self.terms)

    def to_json(self) -> dict[str, Any]:
        terms = [each._asdict() | {"kept": None if each.kept is None else str(each.kept)} for each in self.terms]
        return self._asdict() | {"terms": terms}


@dataclass(frozen=True, repr=False)
class ClassesResult(CountResult):
    """The result of `count` with `classes`. If a check fails, it gives no totals.

    Attributes:
        main_classes: The main classes of all seeds, or those that hold a seed of the kind. It is None until the run
            is complete.
        sums: Burnside's sums, each with its `total` and its number of `moves`. Listed classes have none.
        failures: A line for each check that fails.
    """

    main_classes: int | None = None
    sums: list[BurnsideSum] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    _in_repr = ("order", "kind", "main_classes", "normalized", "complete")

    def to_json(self) -> dict[str, Any]:
        classes = None if self.main_classes is None else str(self.main_classes)
        return super().to_json() | {"main_classes": classes, "sums": [row.to_json() for row in self.sums]}

    def _flaws(self) -> list[str]:
        return self.failures

    def _checks(self) -> Iterator[str]:
        for row in self.sums if self.main_classes is not None else []:
            seeds = f" for the {row.kind} seeds" if len(self.sums) > 1 else ""
            yield f"Burnside's sum{seeds}, {row.total:,}, is divisible by the {row.moves:,} moves."

    def _findings(self) -> Iterator[str]:
        title = f"Order {self.order}, {self.kind}" if self.kind else f"Order {self.order}"
        if self.failures:
            yield f"{title}: there is no result, since {'; '.join(self.failures)}."
        elif self.main_classes is None:
            yield f"{title}: the main classes are known only when the run is complete."
        else:
            classes = pluralize(self.main_classes, "main class", "main classes")
            yield f"{title}: {classes}, and {pluralize(self.normalized or 0, 'normalized seed')}."
        yield from self._checks()
