"""The job that stores the mates of the user's squares. A block is some pieces of their searches.

A piece's **load** is its estimated work, as a fraction of one block.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from shlex import quote

import numpy as np
import pyarrow as pa

from magicseeds.core.magic.pairs import built_pair
from magicseeds.core.properties.mates import MateSearch, may_be_long
from magicseeds.core.squares.notation import parse_unchecked, to_string
from magicseeds.core.squares.symmetry import normalize_first_row
from magicseeds.core.steps import finish

from ...display.amounts import format_approx, pluralize
from ...engine.inputs import Spool
from ...errors import InputError
from ...formats.columns import flaw_in_squares, square_column
from ...job.base import Job, Piece, Plan, Totals, as_flags
from ...job.mixins import CostModel, Validator
from ...job.result import Result
from ...store.compatibility import added_field
from ...store.digest import UNIQUE
from .search import find_mates

MAX_STORED = 10**10  # mates of one square
MAX_CHOICES = 10**15  # in the search of one square
_MIN_LOAD = 0.001  # it defines stored blocks, so never retune it
_BLOCK_SECONDS = 0.5  # roughly
# A unit's input has one row for each piece. The stored column `deals` has its `SharePath`, as JSON.
_WORK = pa.schema({"position": pa.int64(), "square": pa.string(), "deals": pa.string()})


@dataclass(frozen=True, repr=False)
class MatesResult(Result):
    """The stored run of `mates`.

    Attributes:
        squares: How many squares the source has.
        rows: How many mates are stored, of all of them together.
        latin: Whether the mates may be any Latin squares, and not only seeds.
        limit: The most mates that are stored for one square, or None.
        unsearched: How many of the squares have too high an order to be searched.
    """

    squares: int
    rows: int
    latin: bool
    limit: int | None = None
    unsearched: int = 0

    _in_repr = ("squares", "rows", "complete")

    def _findings(self) -> Iterator[str]:
        mates = pluralize(self.rows, "Latin mate" if self.latin else "mate")
        limit = f", with at most {self.limit:,} of each" if self.limit else ""
        rest = f" It did not search {self.unsearched:,} more, whose order is too high." if self.unsearched else ""
        yield f"{mates} of {pluralize(self.squares - self.unsearched, 'square')}{limit}.{rest}"


@dataclass(frozen=True)
class MateListing(Job[MatesResult], CostModel, Validator):
    latin: bool = False
    limit: int | None = None  # for each square
    by_first_row: bool = False
    digest: str = ""  # of the source's squares
    squares: int = 0
    blocks: int = 1
    estimated_rows: int = field(default=0, compare=False)
    source_name: str = field(default="", compare=False)
    shows_source: bool = added_field(False)  # each row has the square that it is a mate of
    unsearched: int = added_field(0, identifies=False)  # the squares whose order is past the limit

    tag = "mates"
    keeps_source = True
    input_fields = ("digest", "squares", "blocks")

    def describe(self) -> str:
        flags = as_flags(latin=self.latin, limit=self.limit, normalize=self.by_first_row and "row")
        command = f"mates {quote(self.source_name or '-')}{flags}"
        return f"{command}  # {pluralize(self.squares, 'square')}, digest {self.digest[:12]}"

    def schema(self) -> pa.Schema:
        fields = [pa.field("position", pa.int64()), pa.field("square", pa.string(), metadata=UNIQUE)]
        return pa.schema(fields + [pa.field("source_square", pa.string())] * self.shows_source)

    def plan(self) -> Plan:
        return Plan("pieces-of-mates-1", self.blocks, self.blocks)

    def in_normal_form(self, mates: np.ndarray) -> np.ndarray:
        return normalize_first_row(mates) if self.by_first_row else mates

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        works = [work for rows in source for work in rows.to_pylist()]
        for done, work in enumerate(works):
            search, within = MateSearch(parse_unchecked(work["square"]), self.latin), json.loads(work["deals"])
            searched = 0.0
            for found in find_mates(search, tuple(map(tuple, within)), self.limit):
                if found and found.mates is not None:
                    positions, mates = np.full(found.number, work["position"]), self.in_normal_form(found.mates)
                    sources = [pa.repeat(work["square"], found.number)] * self.shows_source
                    yield pa.table([positions, square_column(mates), *sources], schema=self.schema())
                    searched += found.fraction
                yield (done + searched) / len(works)

    def find_flaw(self, rows: pa.Table) -> str | None:
        return flaw_in_squares(rows["square"], are_seeds=not self.latin)

    def rough_seconds(self) -> float:
        return self.blocks * _BLOCK_SECONDS

    def estimated_bytes(self) -> int:
        return self.estimated_rows * 10

    def summarise(self, totals: Totals) -> MatesResult:
        figures = (self.squares, totals.tally["rows"], self.latin, self.limit, self.unsearched)
        return MatesResult(totals.complete, totals.fraction_done, *figures)

    def warm_up(self) -> None:
        search = MateSearch(built_pair(4)[0])
        finish(search.mates(((0, 1),)))


def _loads(job: MateListing, square: np.ndarray, location: str) -> tuple[list[tuple[str, float]], float]:
    """Returns the pieces of a square's search with their loads, and the estimated number of its mates."""
    if not may_be_long(len(square), job.latin):
        return [("[]", _MIN_LOAD)], 0
    if job.limit:  # a search with a limit is sequential, so it is one piece
        return [("[]", 1)], 0
    search = MateSearch(square, job.latin)
    choices, mates = search.rough_size()
    if mates > MAX_STORED:
        raise InputError(f"{location}: about {format_approx(mates)} mates are too many to store: set a `limit`")
    if choices > MAX_CHOICES:
        raise InputError(f"{location}: the whole search would take years of CPU time: set a `limit`")
    return [(json.dumps(path), max(load, _MIN_LOAD)) for path, load in search.large_pieces()], mates


def spool_input(job: MateListing, squares: Iterable[tuple[str, np.ndarray, bool]], spool: Spool) -> MateListing:
    """Splits the searches into units, and returns the job with its input fields filled in.

    Each item of `squares` is a location, a square, and whether it needs a search.
    """
    digest, position, estimate = sha256(), 0, 0.0
    unit, load = list[dict[str, object]](), 0.0
    for position, (location, square, needs_search) in enumerate(squares, 1):
        digest.update(square.tobytes() + b"\xff")
        pieces, mates = _loads(job, square, location) if needs_search else ([], 0)
        estimate += mates
        for path, piece_load in pieces:
            if unit and load + piece_load > 1:
                spool.add_unit([pa.Table.from_pylist(unit, _WORK)])
                unit, load = [], 0
            unit.append({"position": position, "square": to_string(square), "deals": path})
            load += piece_load
    spool.add_unit([pa.Table.from_pylist(unit, _WORK)])
    return replace(job, digest=digest.hexdigest(), squares=position, blocks=len(spool), estimated_rows=int(estimate))
