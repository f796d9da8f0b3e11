"""The jobs of `analyse`, and the splitting of their input into units."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from shlex import quote
from typing import ClassVar, TypeVar

import pyarrow as pa

from magicseeds.core.squares.board import MAX_SEARCH_ORDER

from ...engine.inputs import MAX_ROWS, Spool
from ...errors import InputError
from ...formats.columns import storable
from ...job.base import Plan
from ...store.compatibility import added_field
from ...store.digest import GIVEN, Digest
from ..enumerate.base import BLOCK_SECONDS, SeedsJob
from ..enumerate.magic import MagicJob
from ..enumerate.rows import SquaresJob

RowBatches = Iterator[tuple[pa.Table, int]]  # rows whose squares all have one order, and that order
_CELLS_PER_COST = 100  # it bounds a unit's bytes past order 14; it defines stored blocks, so never retune it


@dataclass(frozen=True)
class SourceAnalysis(SquaresJob):
    """A job that adds properties to the user's squares. A block is some consecutive squares of the source."""

    carried: tuple[str, ...] = ("square", "position")  # the columns that are copied from the source
    digest: str = ""  # of the source's rows, so that a file may move or be reformatted, but its squares may not change
    source_rows: int = 0
    blocks: int = 1
    source_name: str = added_field("", identifies=False)  # the file or folder, as the user wrote it
    user_columns: tuple[tuple[str, str], ...] = added_field(())  # the name and the type of a table's other columns
    user_digest: str = added_field("")  # of their values

    input_fields = ("order", "digest", "source_rows", "blocks", "user_columns", "user_digest")

    def describe(self) -> str:
        source = f"{self.source_rows:,} squares, digest {self.digest[:12]}"
        return f"analyse {quote(self.source_name or '-')}{self.describe_columns()}  # {source}"

    def base_columns(self) -> tuple[str, ...]:
        return self.carried

    def user_fields(self) -> list[pa.Field]:
        return [pa.field(name, pa.type_for_alias(alias), metadata=GIVEN) for name, alias in self.user_columns]

    def schema(self) -> pa.Schema:
        return pa.schema([*super().schema(), *self.user_fields()])

    def plan(self) -> Plan:
        return Plan("runs-of-rows-1", self.blocks, self.blocks)

    def base_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table]:
        return (rows.select([*self.carried, *dict(self.user_columns)]) for rows in source)

    def row_fraction(self, piece: pa.Table) -> float:
        return 1 / max(piece.num_rows, 1)  # a unit comes in one piece

    def rough_seconds(self) -> float:
        return self.source_rows * (1e-6 + self.seconds_per_row(self.order or MAX_SEARCH_ORDER))

    def estimated_bytes(self) -> int:
        return 0 if self.where else self.source_rows * len(self.schema()) * 4


@dataclass(frozen=True)
class Analysis(SourceAnalysis, SeedsJob):
    """The analysis of Latin squares."""

    weights: str | None = None  # the name of the source's weight column
    source_is_whole: bool = added_field(False, identifies=False)

    tag = "analyse"
    lists_seeds: ClassVar[bool] = False

    def weighted_by(self) -> str | None:
        return self.weights

    def covers_all_seeds(self) -> bool:
        return self.source_is_whole and not self.where and self.sample_size() is None

    def sample_size(self) -> int | None:
        return self.source_rows if self.weights == "weight" else None


@dataclass(frozen=True)
class MagicAnalysis(SourceAnalysis, MagicJob):
    """The analysis of magic squares."""

    tag = "analyse-magic"


AnyAnalysis = TypeVar("AnyAnalysis", bound=SourceAnalysis)


def _with_user_columns(job: AnyAnalysis, rows: pa.Table) -> AnyAnalysis:
    """Adds the columns that follow the carried ones in these rows. A name that we need gets the prefix source_."""
    columns = dict[str, str]()
    for name, column in list(zip(rows.column_names, rows.columns, strict=True))[len(job.carried) :]:
        free = name
        while free in (*job.own_columns(), *columns) or (free != name and free in rows.column_names):
            free = f"source_{free}"
        columns[free] = str(storable(column).type)
    return replace(job, user_columns=tuple(columns.items()))


def _conformed(rows: pa.Table, first: pa.Table, schema: pa.Schema, position: int) -> pa.Table:
    """Gives the rows our names for their columns. It refuses other types, since a cast could alter values."""
    columns = [rows.column(0), *map(storable, rows.columns[1:])]  # the squares come first
    own = (column.type == field.type for column, field in zip(columns, schema, strict=True) if field.metadata == GIVEN)
    if rows.column_names != first.column_names or not all(own):
        raise InputError(f"square {position} comes with other columns than square 1: analyse each table by itself")
    return pa.table(columns, schema=schema)


def spool_input(job: AnyAnalysis, batches: RowBatches, spool: Spool) -> AnyAnalysis:
    """Splits the source's rows into units of similar cost, and returns the job with its input fields filled in.

    The split depends only on the rows, and not on the batches in which they arrive.
    """
    head = list(islice(batches, 1))
    job = _with_user_columns(job, head[0][0]) if head else job
    carried = list(map(job.schema().field, job.carried))
    own = pa.schema(carried + job.user_fields())
    digest, user_digest, orders, total = Digest(pa.schema(carried)), Digest(pa.schema(job.user_fields())), set(), 0
    unit, capacity = [own.empty_table()], MAX_ROWS
    for rows, order in chain(head, batches):
        rows = _conformed(rows, head[0][0], own, total + 1)
        digest.add(rows)
        user_digest.add(rows)
        orders.add(order)
        total += rows.num_rows
        cost = min(1 + int(MAX_ROWS * job.seconds_per_row(order) / BLOCK_SECONDS), MAX_ROWS)
        cost = max(cost, order**2 // _CELLS_PER_COST)
        while rows.num_rows:
            if capacity < cost:
                spool.add_unit(unit)
                unit, capacity = [], MAX_ROWS
            unit.append(rows.slice(0, capacity // cost))
            rows, capacity = rows.slice(unit[-1].num_rows), capacity - cost * unit[-1].num_rows
    spool.add_unit(unit)
    only_order = orders.pop() if len(orders) == 1 else job.order
    job = replace(job, user_digest=user_digest.value().hex() if job.user_columns else "")
    return replace(job, order=only_order, digest=digest.value().hex(), source_rows=total, blocks=len(spool))
