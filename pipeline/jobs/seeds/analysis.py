"""Adding properties to squares that the user brings: a block is a run of them, which comes with its task."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from ..base import Plan
from .base import SeedsJob


@dataclass(frozen=True)
class Analysis(SeedsJob):
    carried: tuple[str, ...] = ("square", "position")  # the source's columns
    weights: str | None = None
    digest: str = ""  # of the source's rows, so that a file may move or be saved anew, but not change
    source_rows: int = 0
    blocks: int = 1

    kind: ClassVar[str] = "analyse"
    lists_seeds: ClassVar[bool] = False

    def describe(self) -> str:
        return f"analyse SOURCE{self.describe_columns()}  # {self.source_rows:,} squares, digest {self.digest[:12]}"

    def own_columns(self) -> tuple[str, ...]:
        return self.carried

    def weighted_by(self) -> str | None:
        return self.weights

    def plan(self) -> Plan:
        return Plan("runs-of-rows-1", self.blocks, self.blocks)

    def own_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table]:
        return (rows.select(self.carried) for rows in source)

    def estimated_bytes(self) -> int:
        return 0 if self.where else self.source_rows * len(self.schema()) * 4
