"""The results of `enumerate_seeds` and `analyse`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...choices import Kind, MagicKind
from ...display.amounts import format_percent, pluralize
from ...job.result import Result


@dataclass(frozen=True, repr=False)
class SeedsResult(Result):
    """The result of `enumerate_seeds` and `analyse`.

    Attributes:
        order: The order of the squares, or None if they have several.
        rows: How many squares there are.
        seeds: If each row is a main class, the normalized seeds that the rows stand for: with `where`, only those
            that meet it. Otherwise it is None.
        kind: The kind of seed that was searched for, or None.
        draws: If `where` filters a sample, the size of that sample. A `limit` may leave some of it untested.
            Otherwise it is None.
    """

    order: int | None
    rows: int
    seeds: int | None = field(default=None, kw_only=True)
    kind: Kind | None = field(default=None, kw_only=True)
    draws: int | None = field(default=None, kw_only=True)

    _in_repr = ("order", "rows", "complete")

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"seeds": None if self.seeds is None else str(self.seeds)}

    def _rows_in_words(self) -> str:
        if self.draws is not None:
            draws = f"{'at most' if self._limit_note() else 'the'} {pluralize(self.draws, 'draw')}"
            return f"{self.rows:,} of {draws} {'met' if self.complete else 'are known to meet'} the condition"
        if self.seeds is None:
            return pluralize(self.rows, "square")
        classes = pluralize(self.rows, "main class", "main classes")
        return f"{classes}, standing for {pluralize(self.seeds, 'normalized seed')}"

    def _findings(self) -> Iterator[str]:
        orders = f"Order {self.order}" if self.order else "Several orders" if self.rows else "All orders"
        if self.kind:
            orders += f", {self.kind}"
        yield f"{orders}: {self._rows_in_words()}{self._limit_note()}."


@dataclass(frozen=True, repr=False)
class SeedsInMemory(SeedsResult):
    """The result of `enumerate_seeds` and `analyse` without `out`, which holds its rows.

    Attributes:
        columns: Each column as a NumPy array. Squares have the shape (k, n, n) and the type int8, to save memory:
            widen them before arithmetic. If their orders differ, they are strings.
    """

    columns: dict[str, np.ndarray]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"columns": {name: values.tolist() for name, values in self.columns.items()}}


@dataclass(frozen=True, repr=False)
class MagicSquaresResult(SeedsResult):
    """The result of `enumerate_seeds` and `analyse` for magic squares. Its `seeds` is None.

    Attributes:
        normalized: Whether each row is in Frénicle's standard form, and stands for its rotations and reflections.
        completions: Whether the rows are the completions of a given square, with no other condition.
        true_for: For each property that is a column, the number of rows that have it.
    """

    kind: MagicKind | None = field(default=None, kw_only=True)  # type: ignore[assignment]
    normalized: bool = field(default=False, kw_only=True)
    completions: bool = field(default=False, kw_only=True)
    true_for: dict[str, int] = field(default_factory=dict, kw_only=True)

    def _rows_in_words(self) -> str:
        if self.draws is not None:
            return super()._rows_in_words()
        if self.completions and self.complete and self.rows == 0:
            return "the square has no completion"
        noun = "completion" if self.completions else "normalized magic square" if self.normalized else "magic square"
        return pluralize(self.rows, noun)

    def _findings(self) -> Iterator[str]:
        yield from super()._findings()
        for name, rows in self.true_for.items() if self.rows else ():
            yield f"{name}: true for {rows:,} of them, or {format_percent(rows / self.rows)}."


@dataclass(frozen=True, repr=False)
class MagicSquaresInMemory(MagicSquaresResult, SeedsInMemory):
    """The same without `out`. In `columns` the squares are int16, or flat arrays if their orders differ."""

    def to_json(self) -> dict[str, Any]:
        return MagicSquaresResult.to_json(self) | {"columns": self.to_arrow().to_pydict()}
