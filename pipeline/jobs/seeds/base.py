"""What every dataset of squares has in common: its properties, and the condition that its rows meet."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from shlex import quote
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa

from magicseeds.core.kinds.classes import views_of_class
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.core.properties.registry import PROPERTIES, compute_in_steps, rough_seconds
from magicseeds.core.steps import Steps, as_part, finish

from ...formats.columns import runs_of_one_order, square_column, squares_of
from ..base import UNIQUE, DatasetJob, Job, Piece, added_field
from ..flaws import flaw_in_squares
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
    seed_kind: str | None = added_field(None)  # every row is a seed of this kind
    any_seed: bool = added_field(False)  # its rows are classes, and one is kept if any of its seeds meets `where`
    source_where: str | None = added_field(None)  # in its source, a row stood for only the seeds that meet this

    lists_seeds: ClassVar[bool] = True  # otherwise its squares need only be Latin

    @abstractmethod
    def own_columns(self) -> tuple[str, ...]:
        """Names the columns that its rows have before properties are added."""

    @abstractmethod
    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]: ...

    def weighted_by(self) -> str | None:
        """Names the column that says how many seeds a row stands for."""
        return None

    def is_whole(self) -> bool:
        """Whether its rows stand for all the normalized seeds of its order and kind, each once."""
        return False

    def in_normal_form(self, squares: np.ndarray) -> np.ndarray:
        """Renames the symbols of normalized seeds as its rows have them."""
        return squares

    def share_of_a_row(self, piece: pa.Table) -> float:
        """Says how much of its unit one row of this piece is, or 0 if that is not known."""
        return 0.0

    def kinds_in_where(self) -> list[str]:
        return [name for name in columns_in(self.where) if name in KINDS]

    def varying(self, names: Iterable[str]) -> list[str]:
        """Picks the properties that can differ between the seeds that one row stands for."""
        if "class_size" not in self.schema().names:
            return []
        kinds = (name for name in names if name in KINDS and name != self.seed_kind)
        return [name for name in kinds if not PROPERTIES[name].constant_on_a_class]

    def _splits_classes(self, condition: str | None) -> bool:
        return self.weighted_by() == "class_size" and bool(self.varying(columns_in(condition)))

    def _condition(self) -> str | None:
        if self.source_where and self.where:
            return f"({self.source_where}) and ({self.where})"
        return self.source_where or self.where

    def member_condition(self) -> str | None:
        """If a row stands for only some seeds of its class, this gives the condition that those meet."""
        return self._condition() if self._splits_classes(self._condition()) else None

    def losing_no_class(self) -> Self:
        return replace(self, any_seed=self._splits_classes(self.where))

    def earlier_forms(self) -> list[Job]:
        return [replace(self, source_where=None), replace(self, source_where=None, any_seed=False)]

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

    def _of_the_kind(self, condition: str | None = None) -> str:
        return f"{self.seed_kind or True} and ({condition or True})"

    def _best_of_classes(self, rows: pa.Table, seeds: np.ndarray) -> Steps[tuple[pa.Table, np.ndarray]]:
        """Puts a seed that meets the condition in each row, if the row's class has one."""
        condition = self._of_the_kind(self._condition())
        rows = yield from _with_properties(rows, seeds, [name for name in columns_in(condition) if name not in KINDS])
        rows, best = _without_kinds(rows), seeds.copy()
        for places, images, members in _class_members(rows, seeds, condition):
            first = matching(members, condition).reshape(len(places), -1).argmax(axis=1)
            best[places[first > 0]] = self.in_normal_form(images[first > 0, first[first > 0]])
            yield None
        return rows.set_column(0, "square", square_column(best)), best

    def _annotated(self, rows: pa.Table, squares: np.ndarray) -> Steps[pa.Table]:
        """Computes what the condition needs first, and the rest only for the rows that meet it."""
        if self.any_seed:
            rows, squares = yield from self._best_of_classes(rows, squares)
        if self.where and (condition := self._condition()):
            rows = yield from _with_properties(rows, squares, columns_in(condition))
            kept = matching(rows, condition)
            rows, squares = rows.filter(kept), squares[kept]
        rows = yield from _with_properties(rows, squares, self.schema().names)
        return pa.table([rows[name] for name in self.schema().names], schema=self.schema())

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        for piece in self.own_rows(unit, source):
            if piece is None or not (self.added_columns() or self.where):
                yield None if piece is None else pa.table(piece.columns, schema=self.schema())
                continue
            done, row_share = 0, self.share_of_a_row(piece)
            for rows, squares in runs_of_one_order(piece):
                size = int(min(1 + _BATCH_SECONDS / self.seconds_for_a_row(squares.shape[1]), _BATCH_ROWS))
                for first in range(0, len(squares), size):
                    batch = rows.slice(first, size)
                    steps = self._annotated(batch, squares[first : first + size])
                    yield (yield from as_part(steps, done * row_share, batch.num_rows * row_share))
                    done += batch.num_rows

    def find_flaw(self, rows: pa.Table) -> str | None:
        return flaw_in_squares(rows["square"], are_seeds=self.lists_seeds, order=self.order, kind=self.seed_kind)

    def seeds_by_row(self, rows: pa.Table) -> np.ndarray:
        """Counts the seeds that each main class stands for: those of its kind that meet the condition."""
        sizes: np.ndarray = rows["class_size"].to_numpy().copy()
        if self.order is None or self.member_condition() is None:
            return sizes
        condition, seeds = self._of_the_kind(self.member_condition()), squares_of(rows["square"], self.order)
        for places, _, members in _class_members(_without_kinds(rows), seeds, condition):
            meeting, of_the_kind = (
                matching(members, test).reshape(len(places), -1).sum(axis=1)
                for test in (condition, self._of_the_kind())
            )
            sizes[places] = sizes[places] * meeting // of_the_kind
        return sizes

    def seeds_in(self, pieces: Iterable[pa.Table]) -> int | None:
        """Adds up the seeds that some rows stand for, if each row is a main class."""
        if self.weighted_by() != "class_size":
            return None
        return sum(int(self.seeds_by_row(rows).sum()) for rows in pieces if rows.num_rows)

    def summarise(self, totals: Totals) -> SeedsResult:
        figures = (totals.complete, totals.fraction_done, self.order, totals.tally["rows"])
        return SeedsResult(*figures, seeds=self.seeds_in(totals.rows.pieces()), kind=self.seed_kind)

    def warm_up(self) -> None:
        finish(compute_in_steps(self_orthogonal_seed(4)[None].astype(np.int8), self.added_columns()))


def _without_kinds(rows: pa.Table) -> pa.Table:
    return rows.drop_columns([name for name in rows.column_names if name in KINDS])


def _class_members(
    rows: pa.Table, seeds: np.ndarray, condition: str
) -> Iterator[tuple[np.ndarray, np.ndarray, pa.Table]]:
    """Yields the places of a few rows, some seeds of each one's class, and a table of those seeds to test.

    The kinds that the condition names are as frequent among these seeds as in the whole class.
    """
    kinds = [name for name in columns_in(condition) if name in KINDS]
    for places, images in views_of_class(seeds, kinds):
        repeated = rows.take(places.repeat(images.shape[1]))
        yield places, images, finish(_with_properties(repeated, images.reshape(-1, *seeds.shape[1:]), kinds))


def _with_properties(rows: pa.Table, squares: np.ndarray, names: list[str]) -> Steps[pa.Table]:
    found = yield from compute_in_steps(squares, [name for name in names if name not in rows.column_names])
    for name, values in found.items():
        rows = rows.append_column(name, square_column(values) if COLUMN_TYPES[name] is str else pa.array(values))
    return rows
