"""The job of `graph`. Its blocks hold the steps of the search, and the classes and edges are derived from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from shlex import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.magic.pairs import built_pair

from ...display.amounts import pluralize
from ...engine.rounds import JobInRounds
from ...formats.columns import flaw_in_squares, squares_of
from ...job.base import Piece, Plan, as_flags
from ...job.mixins import CostModel, Validator
from .frontier import GraphFrontier
from .result import GraphResult
from .steps import MATES, RELATIVES, ROWS, START, STEPS


@dataclass(frozen=True)
class GraphSearch(JobInRounds[GraphResult], CostModel, Validator):
    relatives: bool = False
    limit: int | None = None  # of classes
    order: int = 0  # if the source has no squares
    digest: str = ""  # of the source's squares
    squares: int = 0
    source_name: str = field(default="", compare=False)

    tag = "graph"
    returns_rows = False  # its totals are an answer by themselves
    input_fields = ("order", "digest", "squares")
    rate_of = "classes"

    def describe(self) -> str:
        flags = as_flags(relatives=self.relatives, limit=self.limit)
        source = f"{pluralize(self.squares, 'square')}, digest {self.digest[:12]}"
        return f"graph {quote(self.source_name or '-')}{flags}  # {source}"

    def schema(self) -> pa.Schema:
        return ROWS

    def plan(self) -> Plan:
        return Plan("rounds-of-classes-1")

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        for work in filter(len, source):
            yield from STEPS[work["step"][0].as_py()](squares_of(work["square"], self.order))

    def new_frontier(self) -> GraphFrontier:
        return GraphFrontier(self.order, self.squares, self.relatives, self.limit)

    def replay(self, rows: Iterable[pa.Table]) -> GraphFrontier:
        frontier = self.new_frontier()
        frontier.replay(rows)
        return frontier

    def find_flaw(self, rows: pa.Table) -> str | None:
        columns = rows["square"], pc.list_flatten(rows["reached"]), pc.list_flatten(rows["orthogonal"])
        flaws = (flaw_in_squares(column, are_seeds=True, order=self.order) for column in columns if len(column))
        return next(filter(None, flaws), None)

    def rough_seconds(self) -> float:
        """The graphs up to order 8 are small, and so are the known components of order 10. Others can be huge."""
        if self.order <= 8:
            return 0.1 + 5e-5 * self.squares
        return 0.1 * self.squares if self.order == 10 else inf

    def warm_up(self) -> None:
        seeds = np.array(built_pair(5), np.int8)
        for step in (START, MATES, RELATIVES) if self.relatives else (START, MATES):
            list(STEPS[step](seeds))
