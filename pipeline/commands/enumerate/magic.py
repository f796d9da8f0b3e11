"""The jobs whose rows are magic squares: a listing, a random sample, and the base that they share with `analyse`."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, log2
from typing import Any

import numpy as np
import pyarrow as pa

from magicseeds.core.all_magic.chain import TUNINGS, random_squares
from magicseeds.core.all_magic.properties import MAGIC_PROPERTIES, counted_from_one, properties_of
from magicseeds.core.all_magic.query import (
    MAX_LISTED_SECONDS,
    Query,
    Search,
    are_normalized,
    orientation_count,
    orientations,
)
from magicseeds.core.magic.direct import why_none_exists, why_none_is_most_perfect
from magicseeds.core.magic.labellings import Wanted
from magicseeds.core.magic.pairs import NO_PAIR
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.core.stats import mixed_seed
from magicseeds.core.steps import Steps

from ...choices import MagicKind
from ...display.amounts import format_duration
from ...engine.memo import LazyList, per_job
from ...errors import InputError
from ...formats.columns import flaw_in_magic_squares, numbers_column, numbers_of, split_by_order
from ...job.base import MAX_BLOCKS, Plan, Totals, as_flags
from ...registry import BLOCK_ROWS
from ...store.digest import UNIQUE
from ..magic_search import describe, published_figure, search_for
from .conditions import Properties, checked_selection, names_used, required_by
from .results import MagicSquaresInMemory, MagicSquaresResult
from .rows import NOTICE_SECONDS, ListingSize, SquaresJob

# These define the blocks and the random streams of stored runs, so never retune them.
_SECONDS_PER_CELL = 1e-8
_STREAM_SECONDS, _MIN_STREAM_ROWS = 0.5, 32

_WRITING_SECONDS_PER_CELL = 2e-8


@dataclass(frozen=True)
class MagicJob(SquaresJob):
    """A job whose rows are magic squares. Its tally has the number of rows with each property."""

    def base_columns(self) -> tuple[str, ...]:
        return ("square",)

    def field_of(self, name: str) -> pa.Field:
        if name == "position":
            return pa.field(name, pa.int64(), metadata=UNIQUE)
        return pa.field(name, pa.list_(pa.int16()) if name == "square" else pa.bool_())

    def with_properties(self, rows: pa.Table, squares: np.ndarray, names: list[str]) -> Steps[pa.Table]:
        yield from ()
        for name, values in properties_of(squares, [name for name in names if name not in rows.column_names]).items():
            rows = rows.append_column(name, pa.array(values))
        return rows

    def seconds_per_row(self, order: int) -> float:
        return _SECONDS_PER_CELL * order**2

    def flag_columns(self) -> list[str]:
        return [name for name in self.own_columns() if name in MAGIC_PROPERTIES]

    def tally(self, rows: pa.Table) -> Counter[str]:
        flags = {name: int(np.count_nonzero(rows[name].to_numpy())) for name in self.flag_columns()}
        return Counter(rows=rows.num_rows, **flags)

    def flaw_in(self, squares: np.ndarray) -> str | None:
        """Returns what is wrong with some magic squares, as rows of this job."""
        return None

    def find_flaw(self, rows: pa.Table) -> str | None:
        flags = partial(properties_of, names=self.flag_columns())
        return flaw_in_magic_squares(rows, self.order, flags, counted_from_one) or next(
            filter(None, (self.flaw_in(squares) for _, squares in split_by_order(rows))), None
        )

    def result_fields(self) -> dict[str, Any]:
        """Returns the result's fields that say which squares the rows are."""
        return {}

    def summarise(self, totals: Totals) -> MagicSquaresResult:
        table = totals.table
        figures = (totals.complete, totals.fraction_done, self.order, table.size)
        fields: dict[str, Any] = self.result_fields() | {"draws": self.sample_size() if self.where else None}
        fields["true_for"] = {name: totals.tally[name] for name in self.flag_columns()}
        if table.folder or table.read is None:
            return MagicSquaresResult(*figures, **fields)
        rows = pa.concat_tables([self.schema().empty_table(), *table.pieces()])
        columns = {name: np.asarray(rows[name].to_numpy()) for name in rows.column_names[bool(self.order) :]}
        squares = {"square": numbers_of(rows["square"], self.order)} if self.order else {}
        return MagicSquaresInMemory(*figures, squares | columns, **fields)

    def warm_up(self) -> None:
        properties_of(np.ones((1, 1, 1), np.int16), self.flag_columns())


def checked_magic_columns(
    properties: Properties | None, where: str | None, own: Sequence[str]
) -> tuple[tuple[str, ...], str | None]:
    """Validates the properties and the condition, for magic squares that already have the columns `own`."""
    for name in (name for name in names_used(properties, where) if name in PROPERTIES.keys() - MAGIC_PROPERTIES):
        raise InputError(f"{name} is a property of seeds, and magic squares have {', '.join(MAGIC_PROPERTIES)}")
    columns: dict[str, type] = {name: int for name in own if name == "position"}
    return checked_selection(properties, where, columns | dict.fromkeys(MAGIC_PROPERTIES, bool), MAGIC_PROPERTIES)


@dataclass(frozen=True)
class MagicEnumeration(ListingSize, MagicJob):
    """The base class of a listing and of a random sample."""

    order: int
    limit: int | None = None

    @abstractmethod
    def batches(self, unit: int) -> Iterator[np.ndarray]:
        """Yields a unit's squares. An empty batch is a heartbeat."""

    def base_rows(self, unit: int, source: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
        return (pa.table({"square": numbers_column(each)}) if len(each) else None for each in self.batches(unit))

    def row_limit(self) -> int | None:
        return self.limit

    def estimated_bytes(self) -> int:
        return 0 if self.where else self.estimated_rows() * ceil(self.order**2 * log2(self.order + 1) / 3.5)

    def flaw_in(self, squares: np.ndarray) -> str | None:
        return None if squares.all() else "a square holds a 0"

    def building_advice(self, names: Iterable[str]) -> str:
        """Returns a sentence that names the command which builds such squares, if there is one."""
        names, order = sorted(set(names)), self.order
        if names == ["from_seeds"] and order not in NO_PAIR:
            return f" `magic({order}, limit=10)` builds such squares from seeds."
        wanted = Wanted("pandiagonal" in names or "most_perfect" in names, "associative" in names)
        is_impossible = why_none_exists(order, wanted) or (
            "most_perfect" in names and why_none_is_most_perfect(order, wanted)
        )
        if not names or is_impossible or {"bimagic", "from_seeds"} & set(names):
            return ""
        return f" `magic({order}, where='{','.join(names)}', limit=10)` builds such squares directly."


@dataclass(frozen=True)
class MagicSearchListing(MagicEnumeration):
    """A block is some consecutive pieces of the search."""

    magic_kind: MagicKind | None = None
    given: tuple[int, ...] | None = None
    all_orientations: bool = False
    by_series: bool = False

    tag = "enumerate-magic"

    def query(self) -> Query:
        return Query(self.order, self.magic_kind, self.given)

    def search(self) -> Search:
        return search_for(self.query(), self.by_series)

    def describe(self) -> str:
        flags = as_flags(all=self.all_orientations, limit=self.limit) + self.describe_columns()
        return describe("enumerate", self.query(), flags)

    def _rows_per_square(self) -> int:
        return orientation_count(self.order) if self.all_orientations else 1

    @per_job
    def _blocks(self) -> LazyList[list[object]]:
        return LazyList(lambda: self.search().blocks(BLOCK_ROWS // self._rows_per_square()))

    def plan(self) -> Plan:
        return self.plan_of(self.search().plan_name, lambda: self._blocks().count())

    def has_unit(self, unit: int) -> bool:
        return self._blocks().get(unit) is not None

    def batches(self, unit: int) -> Iterator[np.ndarray]:
        found = (squares for piece in self._blocks().get(unit) or [] for squares in self.search().squares_in(piece))
        return map(orientations, found) if self.all_orientations else found

    def is_normalized(self) -> bool:
        return not (self.given or self.all_orientations)

    def flaw_in(self, squares: np.ndarray) -> str | None:
        start = self.query().start()
        if self.is_normalized() and not are_normalized(squares).all():
            return "a square is not normalized"
        if (squares.reshape(len(squares), -1)[:, start > 0] != start[start > 0]).any():
            return "a square does not complete the given one"
        for name, holds in properties_of(squares, self.query().wanted().names()).items():
            if not holds.all():
                return f"a square is not {name}"
        return super().flaw_in(squares)

    def result_fields(self) -> dict[str, Any]:
        are_completions = bool(self.given and not self.where)
        return {"kind": self.magic_kind, "normalized": self.is_normalized(), "completions": are_completions}

    def candidates(self) -> int:
        return ceil(self.search().rough_size().squares * self._rows_per_square())

    def rough_seconds(self) -> float:
        writing = self.candidates() * self.order**2 * _WRITING_SECONDS_PER_CELL
        return self.fraction_searched() * (self.search().rough_size().seconds + writing)

    def _is_endless(self) -> bool:
        return self.search().rough_size().seconds > MAX_LISTED_SECONDS

    def check_feasible(self) -> None:
        if not self.limit and self._is_endless():
            cause = "these completions" if self.given else f"the magic squares of order {self.order}"
            sample = "" if self.given or self.magic_kind else "draw some with `sample`, "
            raise InputError(
                f"it would take too long to list {cause}{published_figure(self.query())}: "
                f"stop early with `limit`, {sample}or fill in {'more' if self.given else 'some'} cells with `given`"
            )

    def cost_notice(self, fraction: float) -> str | None:
        if not self._is_endless():
            if (seconds := fraction * self.rough_seconds()) < NOTICE_SECONDS or (self.limit == 1 and not self.where):
                return None  # the guide is nearly always the first square
            unless = ", unless the `limit` comes early" if self.limit else ""
            return f"This may take about {format_duration(seconds)} of CPU time{unless}."
        if not (self.where or self.query().wanted().pandiagonal):
            return None
        advice = "" if self.given else self.building_advice([*self.query().wanted().names(), *required_by(self.where)])
        return f"The whole search would not end, so if such squares are rare it may never reach the `limit`.{advice}"

    def warm_up(self) -> None:
        super().warm_up()
        self.search().warm_up()


@dataclass(frozen=True)
class MagicSample(MagicEnumeration):
    """Its rows are those of independent chains in turn, so a row depends only on its position, the order and `seed`."""

    size: int = 1
    seed: int = 0

    tag = "enumerate-magic-sample"

    def describe(self) -> str:
        flags = as_flags(sample=self.size, seed=self.seed, limit=self.limit) + self.describe_columns()
        return describe("enumerate", Query(self.order), flags)

    def sample_size(self) -> int:
        return self.size

    def candidates(self) -> int:
        return self.size

    def _stream_rows(self) -> int:
        return max(int(_STREAM_SECONDS / TUNINGS[self.order].seconds), _MIN_STREAM_ROWS)

    def _block_rows(self) -> int:
        return self._stream_rows() * ceil(self.size / self._stream_rows() / MAX_BLOCKS)

    def plan(self) -> Plan:
        return self.plan_of("swapping-chains-1", lambda: ceil(self.size / self._block_rows()))

    def has_unit(self, unit: int) -> bool:
        return unit * self._block_rows() < self.size

    def batches(self, unit: int) -> Iterator[np.ndarray]:
        first, rows = unit * self._block_rows(), self._stream_rows()
        for start in range(first, min(first + self._block_rows(), self.size), rows):
            yield from random_squares(self.order, min(self.size - start, rows), mixed_seed(self.seed, start // rows))

    def rough_seconds(self) -> float:
        return self.fraction_searched() * self.size * TUNINGS[self.order].seconds

    def cost_notice(self, fraction: float) -> str | None:
        if self.order > 4 and (rare := required_by(self.where)):
            return f"Hardly any random square meets that condition.{self.building_advice(rare)}"
        seconds = fraction * self.rough_seconds()
        return f"This will take about {format_duration(seconds)} of CPU time." if seconds > NOTICE_SECONDS else None

    def warm_up(self) -> None:
        super().warm_up()
        next(random_squares(1, 1, 0))
