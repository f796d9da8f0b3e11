"""The job of `spectrum`. Its blocks hold what each unit added to the archive, and the spectrum is derived from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from magicseeds.core.spectra.archive import Archive
from magicseeds.core.spectra.collectors import property_of
from magicseeds.core.spectra.goal import Goal
from magicseeds.core.spectra.search import Search, archive_of
from magicseeds.core.squares.board import are_orthogonal
from magicseeds.core.stats import mixed_seed
from magicseeds.core.steps import finish

from ...display.amounts import pluralize
from ...engine.rounds import JobInRounds
from ...formats.columns import flaw_in_squares, squares_of
from ...job.base import Piece, Plan, as_flags
from ...job.mixins import CostModel, Validator
from .frontier import SpectrumFrontier
from .result import SpectrumResult
from .rows import KEY, ROWS, VALUE, as_archive, as_rows, having, of_kind
from .schedule import rounds_of, starts_per_unit


@dataclass(frozen=True)
class SpectrumSearch(JobInRounds[SpectrumResult], CostModel, Validator):
    order: int
    property: str
    with_mate: bool
    squares: int
    seed: int
    starts: int = 0  # the squares of the source
    digest: str = ""  # of those
    source_name: str = field(default="", compare=False)

    tag = "spectrum"
    returns_rows = False  # its figures are an answer by themselves
    input_fields = ("starts", "digest")
    rate_of = "squares"

    def goal(self) -> Goal:
        return Goal(self.order, self.property, self.with_mate)

    def _start_units(self) -> int:
        return -(-self.starts // starts_per_unit(self.goal()))

    def describe(self) -> str:
        flags = {"with-mate": self.with_mate, "squares": self.squares, "seed": self.seed or None}
        command = f"spectrum {self.order} {self.property}{as_flags(**flags)}"
        if not self.starts:
            return command
        source = f"{pluralize(self.starts, 'square')}, digest {self.digest[:12]}"
        return f"{command}{as_flags(from_=self.source_name or '-')}  # {source}"

    def schema(self) -> pa.Schema:
        return ROWS

    def plan(self) -> Plan:
        return Plan("walks-and-neighbours-1" if self.with_mate and self.order == 12 else "rounds-of-walks-1")

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        goal, given, random_seed = self.goal(), pa.concat_tables(source), mixed_seed(self.seed, unit)
        if unit < self._start_units():
            found = yield from archive_of(goal, squares_of(given["square"], self.order), random_seed)
        else:
            sizes = [size for sizes in rounds_of(goal, self.squares) for size in sizes]
            search = Search(goal, as_archive(given, self.order), random_seed)
            found = yield from search.run(sizes[unit - self._start_units()])
        yield as_rows(unit, found)

    def new_frontier(self) -> SpectrumFrontier:
        return SpectrumFrontier(self.goal(), self.squares, self.seed, self._start_units())

    def replay(self, rows: Iterable[pa.Table]) -> SpectrumFrontier:
        frontier = self.new_frontier()
        frontier.replay(rows)
        return frontier

    def find_flaw(self, rows: pa.Table) -> str | None:
        """Computes each seed's value afresh, and checks its mate. Of an elite it checks only that it is Latin."""
        values, elites = of_kind(rows, VALUE), having(of_kind(rows, KEY), "square")
        columns = [(elites["square"], False), (values["square"], True), (values["mate"], True)][: 2 + self.with_mate]
        for column, are_seeds in columns:
            if len(column) and (flaw := flaw_in_squares(column, are_seeds=are_seeds, order=self.order)):
                return flaw
        seeds = squares_of(values["square"], self.order)
        if self.with_mate:
            for index in np.flatnonzero(~are_orthogonal(seeds, squares_of(values["mate"], self.order))):
                return f"{values['square'][index]} is not orthogonal to its stored mate"
        actual = finish(property_of(seeds, self.property))
        for index in np.flatnonzero(actual != values["number"].to_numpy()):
            return f"{values['square'][index]} has {actual[index]} {self.property}, and not {values['number'][index]}"
        return None

    def rough_seconds(self) -> float:
        return (self.squares * self.goal().square_cost() + self.starts * self.goal().start_cost()) / 1e6

    def worker_bytes(self) -> int:
        """The richest squares of order 14 have 3.5 million transversals to list."""
        return 600_000_000 if self.order == 14 and self.property == "diagonal_transversals" else 0

    def warm_up(self) -> None:
        """Orders from 11 have kernels of their own for mates. No other kernel depends on the order."""
        goal = self.goal()._replace(order=11 if self.goal().needs_mates() and self.order > 10 else 7)
        found = finish(Search(goal, Archive(), 0).run(500))
        finish(archive_of(goal, np.stack(list(found.elites.values()))[:2], 0))
