"""The job that makes many magic squares.

Each square is a labelling of one pair from the job's **pool** of pairs. The squares are numbered, and a block is a
range of those numbers.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from shlex import quote

import numpy as np
import pyarrow as pa

from magicseeds.core import published
from magicseeds.core.all_magic.query import KINDS, orientation_count
from magicseeds.core.magic.direct import direct_choices
from magicseeds.core.magic.labellings import MAX_NUMBERED, EveryChoice, Labellings, Wanted
from magicseeds.core.magic.many import Pool, flags_of
from magicseeds.core.stats import fill_with_fractions, mixed_seed, new_stream, shuffled

from ...display.amounts import format_approx, format_percent, pluralize
from ...display.tables import format_square
from ...engine.inputs import pack
from ...formats.columns import flaw_in_magic_squares, numbers_column, numbers_of
from ...job.base import Job, Piece, Plan, Totals, as_flags
from ...job.mixins import CostModel, Validator
from ...job.result import Result
from ...store.compatibility import added_field

# These constants define the blocks and the random streams of stored runs, so never retune them.
_CELLS_PER_BLOCK, _CELLS_PER_PIECE = 32_000_000, 1_600_000

_SQUARES_SHOWN, _MAX_ORDER_SHOWN = 3, 16


@dataclass(frozen=True, repr=False)
class MagicResult(Result):
    """The result of `magic` with `all`, `sample` or `limit`.

    Attributes:
        order: The order of the squares.
        rows: How many squares there are.
        pandiagonal, associative: How many of them are each of these.
        made_from: A description of the pairs that they are made or drawn from.
        share: With `all`, their share of all the magic squares of the order that meet `where`, by the published
            count or estimate. It is None if there is none.
    """

    order: int
    rows: int
    pandiagonal: int
    associative: int
    made_from: str
    share: float | None = field(default=None, kw_only=True)

    _in_repr = ("order", "rows", "complete")

    def _findings(self) -> Iterator[str]:
        yield f"Order {self.order}: {pluralize(self.rows, 'magic square')}, {self.made_from}."
        yield f"Pandiagonal: {self.pandiagonal:,}. Associative: {self.associative:,}."
        if self.share is not None and isinstance(job := self._table.job, MagicListing):
            yield job.share_in_words(self.share)

    def _lines(self) -> Iterator[str]:
        yield from super()._lines()
        if self.rows and self._table.read and self.order <= _MAX_ORDER_SHOWN:
            for square in numbers_of(next(self._table.pieces())["square"][:_SQUARES_SHOWN], self.order):
                yield f"\n{format_square(square)}"
            yield ""


@dataclass(frozen=True)
class MagicListing(Job[MagicResult], CostModel, Validator):
    order: int
    pandiagonal: bool = False
    associative: bool = False
    sample: int | None = None
    seed: int = 0
    limit: int | None = None
    pairs: int = 0  # in the pool: those that make some wanted square
    digest: str = ""  # of those pairs
    choices: int = 0  # the number of wanted squares that they make
    direct: bool = added_field(False)  # the pairs are the digit squares of the direct construction, and not seeds
    origin: str = field(default="", compare=False)  # a description of the pairs that were examined
    source_name: str | None = field(default=None, compare=False)

    tag = "magic"
    keeps_source = True

    @property
    def input_fields(self) -> tuple[str, ...]:
        return () if self.source_name is None else ("order", "pairs", "digest", "choices")

    def wanted(self) -> Wanted:
        return Wanted(self.pandiagonal, self.associative)

    def describe(self) -> str:
        many = as_flags(sample=self.sample, seed=self.seed) if self.sample else " --all"
        flags = as_flags(limit=self.limit, where=self.wanted().in_words(), method=self.direct and "direct")
        command = f"magic {self.order}{many}{flags}"
        return command if self.source_name is None else f"{command} --from {quote(self.source_name)}"

    def schema(self) -> pa.Schema:
        return pa.schema({"square": pa.list_(pa.int16()), "pandiagonal": pa.bool_(), "associative": pa.bool_()})

    def size(self) -> int:
        return min(self.choices, self.sample or self.choices, self.limit or self.choices)

    def draws_labellings(self) -> bool:
        """Returns whether there are too many squares to number. Then a number picks only a pair."""
        return self.sample is not None and self.choices >= MAX_NUMBERED

    def _rows_per_block(self) -> int:
        return _CELLS_PER_BLOCK // self.order**2

    def plan(self) -> Plan:
        blocks = max(-(-self.size() // self._rows_per_block()), 1)
        return Plan("numbered-labellings-1", blocks, blocks)

    def numbers_of(self, unit: int) -> np.ndarray:
        """Returns the number that each of a unit's squares has in the pool."""
        rows = np.arange(unit * self._rows_per_block(), min((unit + 1) * self._rows_per_block(), self.size()))
        if not self.draws_labellings():
            return shuffled(rows, self.choices, self.seed) if self.sample else rows
        fractions = np.empty(len(rows))
        fill_with_fractions(new_stream(mixed_seed(self.seed, unit)), fractions)
        return (fractions * self.pairs).astype(np.int64)

    def _shared_choices(self) -> EveryChoice:
        if self.direct:
            return direct_choices(self.order, self.wanted())
        return EveryChoice(Labellings(self.order, self.associative))

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        [rows] = source
        pairs = np.frombuffer(b"".join(rows["pair"].to_pylist()), np.int8).reshape(-1, 2, self.order, self.order)
        pool, numbers = Pool(pairs, rows["start"].to_numpy()), self.numbers_of(unit)
        size = _CELLS_PER_PIECE // self.order**2
        for first in range(0, len(numbers), size):
            chunk = numbers[first : first + size]
            if self.draws_labellings():
                squares = pool.squares_drawn(chunk, self._shared_choices(), mixed_seed(self.seed, unit, first))
            elif self.pandiagonal and not self.direct:
                squares = pool.pandiagonal_squares_at(chunk, self.wanted())
            else:
                squares = pool.squares_at(chunk, self._shared_choices())
            yield pa.table({"square": numbers_column(squares), **flags_of(squares)}, schema=self.schema())

    def tally(self, rows: pa.Table) -> Counter[str]:
        flags = {name: int(np.count_nonzero(rows[name].to_numpy())) for name in Wanted._fields}
        return Counter(rows=rows.num_rows, **flags)

    def find_flaw(self, rows: pa.Table) -> str | None:
        lacking = (name for name in self.wanted().names() if not rows[name].to_numpy().all())
        return flaw_in_magic_squares(rows, self.order, flags_of) or next(
            (f"a square is not {name}" for name in lacking), None
        )

    def rough_seconds(self) -> float:
        return self.size() * self.order**2 * 3e-8

    def estimated_bytes(self) -> int:
        """A sample hardly compresses, but consecutive squares are similar. The constants fit orders 7 to 26."""
        drawn = self.order**2 * (self.order**2 - 1).bit_length() // 7
        return self.size() * (drawn if self.sample else 5 * self.order)

    def made_from(self) -> str:
        return f"{'drawn at random from the labellings of' if self.sample else 'made from'} {self.origin}"

    def _kind(self) -> str | None:
        return next((name for name, wanted in KINDS.items() if wanted == self.wanted()), None)

    def _all_squares(self) -> float | None:
        """Returns the published count or estimate of the wanted squares, in all their orientations."""
        known = published.MAGIC_ESTIMATES[self._kind()] | published.MAGIC[self._kind()].values
        return known[self.order] * orientation_count(self.order) if self.order in known else None

    def share_in_words(self, share: float) -> str:
        total, squares = self._all_squares() or 0, f"{self.wanted().in_words()} magic squares".strip()
        number = f"{total:,}" if isinstance(total, int) else f"estimated {format_approx(total)}"
        fraction = format_percent(share) if share >= 0.001 else f"1 in {format_approx(1 / share)}"
        line = f"That is {fraction} of the {number} {squares} of order {self.order}, with rotations and reflections."
        kind = f", kind='{self._kind()}'" if self._kind() else ""
        is_listed = share < 1 and self.order <= 5
        return f"{line} `enumerate({self.order}, magic=True{kind}, all=True)` lists them all." if is_listed else line

    def summarise(self, totals: Totals) -> MagicResult:
        rows, pandiagonal, associative = (totals.tally[name] for name in ("rows", *Wanted._fields))
        figures = (self.order, rows, pandiagonal, associative, self.made_from())
        total = self._all_squares() if totals.complete and not (self.sample or self.limit) else None
        return MagicResult(totals.complete, totals.fraction_done, *figures, share=rows / total if total else None)

    def warm_up(self) -> None:
        pool = Pool(np.zeros((1, 2, 1, 1), np.int8), np.zeros(1, np.int64))
        flags_of(pool.squares_drawn(pool.starts, EveryChoice(Labellings(1)), random_seed=0))


@dataclass(frozen=True)
class PoolInputs:
    """The input of a `MagicListing`. Each unit gets only the pairs that it needs."""

    job: MagicListing
    pool: Pool

    def packed(self, unit: int) -> bytes:
        pairs, starts = self.pool.needed_for(self.job.numbers_of(unit))
        return pack(pa.table({"pair": pa.array([pair.tobytes() for pair in pairs], pa.binary()), "start": starts}))
