"""What `enumerate` and `analyse` share for seeds: a job whose rows are Latin squares with properties.

A row may stand for a whole main class. Most properties are the same for all the seeds of a class, its **members**, but
some kinds are not. A condition on such a kind keeps a class if any member meets it, and the row shows that member.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self, get_args

import numpy as np
import pyarrow as pa

from magicseeds.core.kinds.space import views_of_class
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.core.properties.registry import PROPERTIES, compute_in_steps, rough_seconds
from magicseeds.core.steps import Steps, finish

from ...choices import Kind, MagicProperty
from ...engine.inputs import Spool
from ...engine.run import OnRows, run_job
from ...errors import InputError
from ...formats.columns import flaw_in_squares, square_column, squares_of
from ...job.base import Totals
from ...options import Settings
from ...store.compatibility import added_field
from ...store.digest import UNIQUE
from .conditions import Properties, checked_selection, columns_in, matching, names_used, required_by
from .results import SeedsInMemory, SeedsResult
from .rows import SquaresJob

BLOCK_SECONDS = 2.0  # the rough time for a block's properties; it defines stored blocks, so never retune it
COLUMN_TYPES = {"square": str, "position": int, "weight": float} | {
    name: row.value_type for name, row in PROPERTIES.items()
}
_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


@dataclass(frozen=True)
class SeedsJob(SquaresJob):
    """A job whose rows are Latin squares, or main classes."""

    seed_kind: Kind | None = added_field(None)  # every row is a seed of this kind
    any_seed: bool = added_field(False)  # its rows are classes, and one is kept if any of its seeds meets `where`
    source_where: str | None = added_field(None)  # in its source, a row stood for only the seeds that meet this

    lists_seeds: ClassVar[bool] = True  # otherwise its squares need only be Latin

    def weighted_by(self) -> str | None:
        """Returns the name of the column that says how many seeds a row stands for, if there is one."""
        return None

    def covers_all_seeds(self) -> bool:
        """Returns whether the rows stand for all the normalized seeds of the order and kind, each once."""
        return False

    def has_only_seeds(self) -> bool:
        """Returns whether every row is known to be a seed, and not only a Latin square."""
        return bool(self.lists_seeds or self.seed_kind or self.weighted_by() or self.covers_all_seeds())

    def in_normal_form(self, squares: np.ndarray) -> np.ndarray:
        """Renames the symbols of normalized seeds to match the job's `normalize` setting."""
        return squares

    def required_kinds(self) -> list[str]:
        """Returns the kinds that every row which meets `where` must have."""
        return [name for name in required_by(self.where) if name in KINDS]

    def varying_in_class(self, names: Iterable[str]) -> list[str]:
        """Returns those of the properties that can differ between the members of one row's class."""
        if "class_size" not in self.own_columns():
            return []
        kinds = (name for name in names if name in KINDS and name != self.seed_kind)
        return [name for name in kinds if not PROPERTIES[name].constant_on_a_class]

    def _splits_classes(self, condition: str | None) -> bool:
        return self.weighted_by() == "class_size" and bool(self.varying_in_class(columns_in(condition)))

    def condition(self) -> str | None:
        """Returns the whole condition on the rows: the job's own, and its source's."""
        if self.source_where and self.where:
            return f"({self.source_where}) and ({self.where})"
        return self.source_where or self.where

    def member_condition(self) -> str | None:
        """Returns the condition that members must meet, if a row stands for only some members of its class."""
        return self.condition() if self._splits_classes(self.condition()) else None

    def match_any_class_member(self) -> Self:
        """Returns the job with `any_seed` set, if `where` can differ between the members of a class."""
        return replace(self, any_seed=self._splits_classes(self.where))

    def seconds_per_row(self, order: int) -> float:
        return rough_seconds(order, self.added_columns())

    def field_of(self, name: str) -> pa.Field:
        is_unique = name in ("square", "position")
        return pa.field(name, _ARROW_TYPES[COLUMN_TYPES[name]], metadata=UNIQUE if is_unique else None)

    def with_properties(self, rows: pa.Table, squares: np.ndarray, names: list[str]) -> Steps[pa.Table]:
        return _with_properties(rows, squares, names)

    def _of_the_kind(self, condition: str | None = None) -> str:
        return f"{self.seed_kind or True} and ({condition or True})"

    def _pick_matching_members(self, rows: pa.Table, seeds: np.ndarray) -> Steps[tuple[pa.Table, np.ndarray]]:
        """Replaces each row's seed with a member that meets the condition, if its class has one."""
        condition = self._of_the_kind(self.condition())
        rows = yield from _with_properties(rows, seeds, [name for name in columns_in(condition) if name not in KINDS])
        rows, best = _without_kinds(rows), seeds.copy()
        for indices, images, members in _class_members(rows, seeds, condition):
            first = matching(members, condition).reshape(len(indices), -1).argmax(axis=1)
            best[indices[first > 0]] = self.in_normal_form(images[first > 0, first[first > 0]])
            yield None
        return rows.set_column(0, "square", square_column(best)), best

    def annotated(self, rows: pa.Table, squares: np.ndarray) -> Steps[pa.Table]:
        if self.any_seed:
            rows, squares = yield from self._pick_matching_members(rows, squares)
        return (yield from super().annotated(rows, squares))

    def find_flaw(self, rows: pa.Table) -> str | None:
        return flaw_in_squares(rows["square"], are_seeds=self.lists_seeds, order=self.order, kind=self.seed_kind)

    def seeds_by_row(self, rows: pa.Table) -> np.ndarray:
        """Counts the seeds that each main class stands for: those of its kind that meet the condition."""
        sizes: np.ndarray = rows["class_size"].to_numpy().copy()
        if self.order is None or self.member_condition() is None:
            return sizes
        condition, seeds = self._of_the_kind(self.member_condition()), squares_of(rows["square"], self.order)
        for indices, _, members in _class_members(_without_kinds(rows), seeds, condition):
            meeting, of_the_kind = (
                matching(members, test).reshape(len(indices), -1).sum(axis=1)
                for test in (condition, self._of_the_kind())
            )
            sizes[indices] = sizes[indices] * meeting // of_the_kind
        return sizes

    def _seeds_in(self, pieces: Iterable[pa.Table]) -> int:
        return sum(int(self.seeds_by_row(rows).sum()) for rows in pieces if rows.num_rows)

    def streamed_tally(self, rows: pa.Table) -> Counter[str]:
        return self.tally(rows) + Counter(seeds=self._seeds_in([rows] if self.weighted_by() == "class_size" else []))

    def summarise(self, totals: Totals) -> SeedsResult:
        table, seeds = totals.table, None
        if self.weighted_by() == "class_size":
            seeds = self._seeds_in(table.pieces()) if table.folder else totals.tally["seeds"]
        figures = (totals.complete, totals.fraction_done, self.order, table.size)
        draws = self.sample_size() if self.where else None
        if table.folder or table.read is None:
            return SeedsResult(*figures, seeds=seeds, kind=self.seed_kind, draws=draws)
        rows = pa.concat_tables([self.schema().empty_table(), *table.pieces()])
        columns = {name: self._as_array(rows, name) for name in rows.column_names}
        return SeedsInMemory(*figures, columns, seeds=seeds, kind=self.seed_kind, draws=draws)

    def _as_array(self, table: pa.Table, name: str) -> np.ndarray:
        if name in self.own_columns() and COLUMN_TYPES[name] is str and self.order:
            return squares_of(table[name], self.order)
        return np.asarray(table[name].to_numpy())

    def warm_up(self) -> None:
        finish(compute_in_steps(self_orthogonal_seed(4)[None].astype(np.int8), self.added_columns()))


def _without_kinds(rows: pa.Table) -> pa.Table:
    return rows.drop_columns([name for name in rows.column_names if name in KINDS])


def _class_members(
    rows: pa.Table, seeds: np.ndarray, condition: str
) -> Iterator[tuple[np.ndarray, np.ndarray, pa.Table]]:
    """Yields, in batches, the indices of rows, some members of each row's class, and a table of those members.

    The kinds that the condition names are as frequent among these members as in the whole class.
    """
    kinds = [name for name in columns_in(condition) if name in KINDS]
    for indices, images in views_of_class(seeds, kinds):
        repeated = rows.take(indices.repeat(images.shape[1]))
        yield indices, images, finish(_with_properties(repeated, images.reshape(-1, *seeds.shape[1:]), kinds))


def _with_properties(rows: pa.Table, squares: np.ndarray, names: list[str]) -> Steps[pa.Table]:
    found = yield from compute_in_steps(squares, [name for name in names if name not in rows.column_names])
    for name, values in found.items():
        rows = rows.append_column(name, square_column(values) if COLUMN_TYPES[name] is str else pa.array(values))
    return rows


def checked_columns(
    properties: Properties | None, where: str | None, own: Sequence[str]
) -> tuple[tuple[str, ...], str | None]:
    """Validates the properties and the condition, for rows that already have the columns `own`."""
    for name in (
        name for name in names_used(properties, where) if name in set(get_args(MagicProperty)) - set(PROPERTIES)
    ):
        raise InputError(
            f"{name} is a property of magic squares, and not of seeds: `enumerate(magic=True)` lists those"
        )
    return checked_selection(properties, where, {name: COLUMN_TYPES[name] for name in (*own, *PROPERTIES)}, PROPERTIES)


def run_seeds(job: SeedsJob, settings: Settings, on_rows: OnRows | None, spool: Spool | None = None) -> SeedsResult:
    if varying := job.varying_in_class(job.own_columns()):
        logging.getLogger("magicseeds").warning(
            "Warning: %s can differ within a main class, so weighting by class_size gives wrong totals. "
            "`enumerate(kind='%s', classes=True)` gives right ones.",
            " and ".join(varying),
            varying[0],
        )
    return run_job(job, settings, spool, on_rows)
