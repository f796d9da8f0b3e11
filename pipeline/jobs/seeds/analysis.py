"""Adding properties to squares that the user brings: a block is a run of them, which comes with its task."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from shlex import quote
from typing import ClassVar

import pyarrow as pa

from ..base import added_field
from ..digest import Digest
from ..plan import FixedPlan
from ..spool import MOST_ROWS, Spool
from .base import BLOCK_SECONDS, SeedsJob

RunsOfRows = Iterator[tuple[pa.Table, int]]  # some rows, and the one order that their squares have


@dataclass(frozen=True)
class Analysis(SeedsJob):
    carried: tuple[str, ...] = ("square", "position")  # the source's columns
    weights: str | None = None
    digest: str = ""  # of the source's rows, so that a file may move or be saved anew, but not change
    source_rows: int = 0
    blocks: int = 1
    source_name: str = added_field("", identifies=False)  # the file or folder, as the user wrote it
    source_is_whole: bool = added_field(False, identifies=False)

    kind: ClassVar[str] = "analyse"
    lists_seeds: ClassVar[bool] = False
    input_fields: ClassVar[tuple[str, ...]] = ("order", "digest", "source_rows", "blocks")

    def describe(self) -> str:
        source = f"{self.source_rows:,} squares, digest {self.digest[:12]}"
        return f"analyse {quote(self.source_name or '-')}{self.describe_columns()}  # {source}"

    def own_columns(self) -> tuple[str, ...]:
        return self.carried

    def weighted_by(self) -> str | None:
        return self.weights

    def is_whole(self) -> bool:
        return self.source_is_whole and not self.where

    def plan(self) -> FixedPlan:
        return FixedPlan("runs-of-rows-1", self.blocks, self.blocks)

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table]:
        return (rows.select(self.carried) for rows in source)

    def share_of_a_row(self, piece: pa.Table) -> float:
        return 1 / max(piece.num_rows, 1)  # a unit comes in one piece

    def estimated_bytes(self) -> int:
        return 0 if self.where else self.source_rows * len(self.schema()) * 4


def spooled(job: Analysis, runs: RunsOfRows, spool: Spool) -> Analysis:
    """Cuts the source's rows into units of like cost, and returns the job with the fields that identify them.

    The cuts depend on the rows alone, and not on the pieces in which they arrive.
    """
    own = pa.schema(map(job.schema().field, job.carried))
    digest, orders, total = Digest(own), set(), 0
    unit, room = [own.empty_table()], MOST_ROWS
    for rows, order in runs:
        rows = pa.table(rows.columns, schema=own)
        digest.add(rows)
        orders.add(order)
        total += rows.num_rows
        cost = min(1 + int(MOST_ROWS * job.seconds_for_a_row(order) / BLOCK_SECONDS), MOST_ROWS)
        while rows.num_rows:
            if room < cost:
                spool.add_unit(unit)
                unit, room = [], MOST_ROWS
            unit.append(rows.slice(0, room // cost))
            rows, room = rows.slice(unit[-1].num_rows), room - cost * unit[-1].num_rows
    spool.add_unit(unit)
    only_order = orders.pop() if len(orders) == 1 else job.order
    return replace(job, order=only_order, digest=digest.value().hex(), source_rows=total, blocks=len(spool))
