"""What every dataset of squares has in common: its properties, and the condition that its rows meet."""

from abc import abstractmethod
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from shlex import quote
from typing import ClassVar

import numpy as np
import pyarrow as pa

from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.core.properties.registry import PROPERTIES, compute_in_steps, rough_seconds
from magicseeds.core.squares.board import are_latin
from magicseeds.core.steps import finish

from ...formats.columns import runs_of_one_order, square_column
from ..base import UNIQUE, DatasetJob
from ..result import Totals
from .conditions import columns_in, matching
from .result import SeedsResult

BLOCK_SECONDS = 2.0  # of work on properties, roughly; it cuts the blocks of stored runs, so it must not change
COLUMN_TYPES = {"square": str, "position": int, "weight": float} | {name: row.kind for name, row in PROPERTIES.items()}
_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_BATCH_SECONDS, _BATCH_ROWS = 0.1, 16_384


@dataclass(frozen=True)
class SeedsJob(DatasetJob):
    order: int | None
    properties: tuple[str, ...] = ()
    where: str | None = None

    lists_seeds: ClassVar[bool] = True  # otherwise its squares need only be Latin

    @abstractmethod
    def own_columns(self) -> tuple[str, ...]:
        """Names the columns that its rows have before properties are added."""

    @abstractmethod
    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]: ...

    def weighted_by(self) -> str | None:
        """Names the column that says how many seeds a row stands for."""
        return None

    def added_columns(self) -> list[str]:
        named = [*self.properties, *columns_in(self.where)]
        return [name for name in dict.fromkeys(named) if name not in self.own_columns()]

    def seconds_for_a_row(self, order: int) -> float:
        return rough_seconds(order, self.added_columns())

    def describe_columns(self) -> str:
        words = f" --with {','.join(self.properties)}" if self.properties else ""
        return f"{words} --where {quote(self.where)}" if self.where else words

    def schema(self) -> pa.Schema:
        return pa.schema(
            pa.field(
                name, _ARROW_TYPES[COLUMN_TYPES[name]], metadata=UNIQUE if name in ("square", "position") else None
            )
            for name in (*self.own_columns(), *self.added_columns())
        )

    def _annotated(self, rows: pa.Table, squares: np.ndarray) -> Generator[None, None, pa.Table]:
        """Computes what the condition needs first, and the rest only for the rows that meet it."""
        if self.where:
            rows = yield from _with_properties(rows, squares, columns_in(self.where))
            kept = matching(rows, self.where)
            rows, squares = rows.filter(kept), squares[kept]
        rows = yield from _with_properties(rows, squares, self.added_columns())
        return pa.table([rows[name] for name in self.schema().names], schema=self.schema())

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[pa.Table | None]:
        for piece in self.own_rows(unit, source):
            if piece is None or not (self.added_columns() or self.where):
                yield None if piece is None else pa.table(piece.columns, schema=self.schema())
                continue
            for rows, squares in runs_of_one_order(piece):
                size = int(min(1 + _BATCH_SECONDS / self.seconds_for_a_row(squares.shape[1]), _BATCH_ROWS))
                for first in range(0, len(squares), size):
                    yield (yield from self._annotated(rows.slice(first, size), squares[first : first + size]))

    def find_flaw(self, rows: pa.Table) -> str | None:
        try:
            for run, squares in runs_of_one_order(rows):
                if self.order and squares.shape[1] != self.order:
                    return f"a square is not of order {self.order}"
                wrong = np.flatnonzero(~are_latin(squares, diagonals=self.lists_seeds))
                if len(wrong):
                    return f"{run['square'][wrong[0]]} is {'no seed' if self.lists_seeds else 'not Latin'}"
        except pa.ArrowInvalid:
            return "the cells of a square make no square"
        return None

    def seeds_in(self, pieces: Iterable[pa.Table]) -> int | None:
        """Adds up the seeds that some rows stand for, if each row is a main class."""
        if self.weighted_by() != "class_size":
            return None
        return sum(int(rows["class_size"].to_numpy().sum()) for rows in pieces)

    def summarise(self, totals: Totals) -> SeedsResult:
        seeds = self.seeds_in(totals.rows.pieces())
        return SeedsResult(totals.complete, totals.fraction_done, self.order, totals.tally["rows"], seeds=seeds)

    def warm_up(self) -> None:
        finish(compute_in_steps(self_orthogonal_seed(4)[None].astype(np.int8), self.added_columns()))


def _with_properties(rows: pa.Table, squares: np.ndarray, names: list[str]) -> Generator[None, None, pa.Table]:
    found = yield from compute_in_steps(squares, [name for name in names if name not in rows.column_names])
    for name, values in found.items():
        rows = rows.append_column(name, square_column(values) if COLUMN_TYPES[name] is str else pa.array(values))
    return rows
