"""The job of `hunt` (see docs/hunting.md). A block is some random squares, or some of the user's.

A **find** is a main class with a mate. A block lists each of its finds once, but knows nothing of the other blocks.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from shlex import quote
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.magic.pairs import built_pair
from magicseeds.core.properties.mates import count_mates
from magicseeds.core.relatives.random_squares import random_latin_squares
from magicseeds.core.relatives.search import RelativeSearch
from magicseeds.core.squares.main_classes import main_classes
from magicseeds.core.squares.notation import parse_unchecked
from magicseeds.core.stats import mixed_seed
from magicseeds.core.steps import Steps, as_part, finish

from ...display.amounts import format_approx, format_duration, pluralize
from ...engine.memo import per_thread
from ...formats.columns import flaw_in_squares, square_column
from ...job.base import Job, Piece, Plan, Totals, UnitMetadata
from ...job.mixins import CostModel, Validator
from ...job.result import Result
from ...store.digest import UNIQUE

# These constants define stored blocks, so never retune them.
MIN_BLOCK_SQUARES, MAX_BLOCK_SQUARES, WANTED_BLOCKS = 1000, 20_000, 64

# A row of a unit's input is one share of a square's relatives or, with 0 shares, a class to leave out.
# Those classes are sorted.
INPUT = pa.schema({"square": pa.string(), "share": pa.int32(), "shares": pa.int32()})

_SQUARE_SECONDS = {7: 5e-5, 8: 5e-5, 9: 9e-5, 10: 4e-4}
_SOURCE_BLOCK_SECONDS, _NOTICE_SECONDS = 5, 3600
_thread_search = per_thread(RelativeSearch)


def _is_among(ascending: pa.ChunkedArray, name: str) -> bool:
    """A binary search, since a block has far fewer finds than there may be classes to leave out."""
    index = bisect_left(ascending, name, key=pa.StringScalar.as_py)
    return index < len(ascending) and ascending[index].as_py() == name


@dataclass(frozen=True, repr=False)
class HuntResult(Result):
    """The result of `hunt`. Its rows are the finds: a `square` in canonical form, and its number of `mates`.

    Attributes:
        order: The order of the squares, or None if they have several.
        squares: How many Latin squares have been searched.
        seeds_tested: How many relatives those have.
        rows: How many finds there are. Each block of work lists a class once, but several blocks may find it.
        classes: How many different main classes that is.
    """

    order: int | None
    squares: int
    seeds_tested: int
    rows: int
    classes: int

    _in_repr = ("order", "squares", "seeds_tested", "classes", "complete")

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"seeds_tested": str(self.seeds_tested)}

    def _findings(self) -> Iterator[str]:
        classes = pluralize(self.classes, "main class", "main classes")
        rows = f", in {self.rows:,} rows," if self.rows > self.classes else ""
        tested = f"{pluralize(self.seeds_tested, 'relative')} of {pluralize(self.squares, 'Latin square')}"
        title = f"Order {self.order}" if self.order else "Several orders" if self.squares else "All orders"
        yield f"{title}: {classes} with a mate{rows} among {tested}."


@dataclass(frozen=True)
class Hunt(Job[HuntResult], CostModel, Validator):
    """Without a `digest`, the squares are random. Each block walks its own Markov chain."""

    order: int | None
    squares: int
    seed: int = 0
    digest: str = ""  # of the user's squares
    blocks: int = 0  # of those
    excluded: str = ""  # the digest of the classes that are left out
    source_name: str = field(default="", compare=False)
    exclude_name: str = field(default="", compare=False)

    tag = "hunt"
    keeps_source = True
    input_fields = ("digest", "blocks", "excluded")
    metadata_keys = ("squares", "seeds")
    rate_of = "seeds"

    def describe(self) -> str:
        exclude = f" --exclude {quote(self.exclude_name or '-')}" if self.excluded else ""
        if self.digest:
            source = f"{pluralize(self.squares, 'square')}, digest {self.digest[:12]}"
            return f"hunt --from {quote(self.source_name or '-')}{exclude}  # {source}"
        return f"hunt {self.order} --squares {self.squares} --seed {self.seed}{exclude}"

    def schema(self) -> pa.Schema:
        return pa.schema([pa.field("square", pa.string(), metadata=UNIQUE), pa.field("mates", pa.int64())])

    def _block_squares(self) -> int:
        return min(max(self.squares // WANTED_BLOCKS, MIN_BLOCK_SQUARES), MAX_BLOCK_SQUARES)

    def plan(self) -> Plan:
        blocks = self.blocks or -(-self.squares // self._block_squares())
        return Plan("relatives-1", blocks, blocks)

    def _work_of(self, unit: int, own: pa.Table) -> tuple[int, Iterator[tuple[np.ndarray, int, int]]]:
        """Returns how many searches a block has, and the square, the share and the shares of each."""
        if self.digest:
            return len(own), ((parse_unchecked(row["square"]), row["share"], row["shares"]) for row in own.to_pylist())
        size = min(self._block_squares(), self.squares - unit * self._block_squares())
        squares = random_latin_squares(self.order or 0, mixed_seed(self.seed, unit))
        return size, ((square, 0, 1) for square in islice(squares, size))

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        given = pa.concat_tables([INPUT.empty_table(), *source])
        own, known = given.filter(pc.field("shares") > 0), given.filter(pc.field("shares") == 0)
        size, searches = self._work_of(unit, own)
        seen, work = set[str](), Counter[str]()
        for done, (square, share, shares) in enumerate(searches):
            tested, seeds = yield from _thread_search(len(square)).with_a_mate(square, share, shares)
            work.update(squares=int(share == 0), seeds=tested)
            if len(seeds):
                yield (yield from as_part(self._new_finds(seeds, seen, known["square"]), done / size, 0))
            yield (done + 1) / size
        met = known.filter(pc.field("square").isin(pa.array(seen, pa.string())))
        yield UnitMetadata(work, pa.concat_tables([own, met]))

    def _new_finds(self, seeds: np.ndarray, seen: set[str], excluded: pa.ChunkedArray) -> Steps[pa.Table]:
        """Returns a sorted row for each class of the seeds that is not seen or excluded, and adds all to `seen`."""
        least, _ = yield from main_classes(seeds)
        index_of = {name: index for index, name in enumerate(square_column(least).to_pylist())}
        new = least[[index_of[name] for name in sorted(index_of.keys() - seen) if not _is_among(excluded, name)]]
        seen.update(index_of)
        _, mates = yield from count_mates(new)
        return pa.table([square_column(new), mates], schema=self.schema())

    def streamed_tally(self, rows: pa.Table) -> Counter[str]:
        return self.tally(rows) + Counter(f"class {name}" for name in rows["square"].to_pylist())

    def summarise(self, totals: Totals) -> HuntResult:
        tally = totals.tally
        classes = sum(key.startswith("class ") for key in tally)
        if totals.table.folder and tally["rows"]:
            classes = pc.count_distinct(pa.concat_tables(totals.table.pieces())["square"]).as_py()
        counts = tally["squares"], tally["seeds"], tally["rows"], classes
        return HuntResult(totals.complete, totals.fraction_done, self.order, *counts)

    def progress_note(self, tally: Counter[str], seconds: float) -> str:
        finds = f"{pluralize(tally['rows'], 'find')}, {60 * tally['rows'] / seconds:,.1f} a minute"
        return f"{format_approx(tally['seeds'])} seeds tested, {finds}"

    def find_flaw(self, rows: pa.Table) -> str | None:
        return flaw_in_squares(rows["square"], are_seeds=True, order=self.order)

    def rough_seconds(self) -> float:
        return self.blocks * _SOURCE_BLOCK_SECONDS or self.squares * _SQUARE_SECONDS[self.order or 0]

    def cost_notice(self, fraction: float) -> str | None:
        seconds = fraction * self.rough_seconds()
        return f"This will take roughly {format_duration(seconds)} of CPU time." if seconds > _NOTICE_SECONDS else None

    def warm_up(self) -> None:
        found = finish(RelativeSearch(4).with_a_mate(built_pair(4)[0]))
        finish(self._new_finds(found.seeds, set(), INPUT.empty_table()["square"]))
        next(random_latin_squares(4, 0))
