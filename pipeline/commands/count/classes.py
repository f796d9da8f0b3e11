"""The base class of the jobs that count main classes, and the job that lists the classes to do so.

Such a job also needs the number of seeds. Unless that is given, its first units are those of an ordinary count, with
the same rows. Its other units are **summands**, of one row each, which the column `term` names.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random
from time import thread_time
from typing import Any, ClassVar

import pyarrow as pa

from magicseeds.core.space import SearchSpace
from magicseeds.core.steps import Steps

from ...choices import CountMethod, Kind
from ...engine.memo import per_job
from ...errors import InputError
from ...job.base import Piece, Plan, RunTable, Totals, as_flags
from ..enumerate.listing import MAX_PLANNED_BLOCKS, Listing
from .base import CountJob, UnitCost, count_plan
from .methods import count_job
from .results import ClassesResult


@dataclass(frozen=True)
class ClassCount(CountJob):
    seed_kind: Kind | None
    count_method: CountMethod  # of the seeds
    seeds: str | None = None  # the number of normalized seeds, if it was taken from a finished count

    row_noun: ClassVar[str] = "row"
    rate_of = "rows"

    @abstractmethod
    def summands_plan(self) -> tuple[str, int]:
        """Returns the name of the summands' plan, and their number."""

    @abstractmethod
    def label_of(self, summand: int) -> tuple[str, int]:
        """Returns a summand's name and its weight."""

    @abstractmethod
    def count_summand(self, summand: int, rng: Random | None) -> Generator[None, None, int]:
        """Counts a summand. With `rng`, for a check, it counts a symmetric image if it can."""

    @abstractmethod
    def with_classes(self, result: ClassesResult, counts: dict[int, int]) -> ClassesResult:
        """Adds to a result what follows from the counts of the finished summands."""

    @property
    def method(self) -> CountMethod:
        return self.count_method

    def kind_counted(self) -> Kind | None:
        return self.seed_kind

    def describe(self) -> str:
        seeds = "--from DIR" if self.seeds else f"--method {self.method}"
        return f"count {self.order}{as_flags(kind=self.seed_kind)} --classes {seeds}"

    @per_job
    def _seed_count(self) -> CountJob | None:
        return None if self.seeds else count_job(SearchSpace(self.order), self.seed_kind, self.count_method)

    def _seed_units(self) -> int:
        return job.plan().units if (job := self._seed_count()) else 0

    def plan(self) -> Plan:
        (name, summands), job = self.summands_plan(), self._seed_count()
        return count_plan(f"{job.plan().name}+{name}" if job else name, self._seed_units() + summands)

    def schema(self) -> pa.Schema:
        schema = job.schema() if (job := self._seed_count()) else super().schema()
        return schema.append(pa.field("term", pa.string()))

    def name_of(self, unit: int) -> str:
        job, summand = self._seed_count(), unit - self._seed_units()
        return job.name_of(unit) if job and summand < 0 else f"summand {summand}"

    def _summand_row(self, unit: int, count: int, seconds: float) -> dict[str, Any]:
        name, weight = self.label_of(own := unit - self._seed_units())
        blank: dict[str, Any] = {column.name: [] if pa.types.is_list(column.type) else 0 for column in self.schema()}
        return blank | {"shard": own, "weight": weight, "count": count, "seconds": seconds, "unit": unit, "term": name}

    def compute(self, unit: int, source: Iterable[pa.Table] = ()) -> Iterator[Piece]:
        job, summand = self._seed_count(), unit - self._seed_units()
        if job and summand < 0:
            for piece in job.compute(unit):
                if isinstance(piece, pa.Table):
                    piece = piece.append_column("term", pa.nulls(len(piece), pa.string()))
                yield piece
        elif summand < self.summands_plan()[1]:
            began = thread_time()
            count = yield from self.count_summand(summand, None)
            yield pa.Table.from_pylist([self._summand_row(unit, count, thread_time() - began)], self.schema())

    @staticmethod
    def _seed_rows(rows: pa.Table) -> pa.Table:
        return rows.filter(rows["term"].is_null()).drop_columns("term")

    def tally(self, rows: pa.Table) -> Counter[str]:
        tally = job.tally(self._seed_rows(rows)) if (job := self._seed_count()) else Counter()
        for row in rows.filter(rows["term"].is_valid()).to_pylist():
            tally.update({"rows": 1, f"done {row['shard']}": 1, f"term {row['shard']}": int(row["count"])})
        return tally

    def find_flaw(self, rows: pa.Table) -> str | None:
        return super().find_flaw(self._seed_rows(rows))

    def check_unit(self, unit: int, rows: pa.Table, recompute: list[int], rng: Random) -> Steps[list[str]]:
        job, summand = self._seed_count(), unit - self._seed_units()
        if job and summand < 0:
            return (yield from job.check_unit(unit, self._seed_rows(rows), recompute, rng))
        stored = rows.to_pylist()
        planned = [self._summand_row(unit, row["count"], row["seconds"]) for row in stored[:1]]
        if stored != planned or len(stored) != (summand < self.summands_plan()[1]):
            return [f"summand {summand} has another name or weight than in the plan"]
        if recompute and (count := (yield from self.count_summand(summand, rng))) != stored[0]["count"]:
            return [f"summand {summand} is stored as {stored[0]['count']}, but a recount gives {count}"]
        return []

    def summarise(self, totals: Totals) -> ClassesResult:
        if job := self._seed_count():
            table = RunTable(job, totals.table.size, lambda: map(self._seed_rows, totals.table.pieces()))
            failures = job.summarise(replace(totals, table=table, front=Counter()))._flaws()
        else:
            failures, totals = [], replace(totals, tally=totals.tally + Counter(seeds=int(self.seeds or 0)))
        done = [int(key.removeprefix("done ")) for key in totals.tally if key.startswith("done ")]
        result = ClassesResult(**vars(self.exact_result(totals)), failures=failures)
        result = self.with_classes(result, {summand: totals.tally[f"term {summand}"] for summand in done})
        return replace(result, main_classes=None, count=None, normalized=None) if result.failures else result

    def sample_costs(self, random_seed: int) -> Iterator[UnitCost]:
        return job.sample_costs(random_seed) if (job := self._seed_count()) else iter(())

    def rough_seconds(self) -> float:
        return job.rough_seconds() if (job := self._seed_count()) else 0

    def worker_bytes(self) -> int:
        return job.worker_bytes() if (job := self._seed_count()) else 0

    def cost_notice(self, fraction: float) -> str | None:
        notice = job.cost_notice(fraction) if (job := self._seed_count()) else None
        return notice and f"{notice} That is for counting the seeds: `source` takes their number from a finished count."

    def warm_up(self) -> None:
        if job := self._seed_count():
            job.warm_up()


@dataclass(frozen=True)
class ListedClassCount(ClassCount):
    """Counts the classes of a kind that is not symmetric. A summand is the classes in one block of their listing."""

    tag = "count-listed-classes"

    def _listing(self) -> Listing:
        return Listing(self.order, classes=True, seed_kind=self.seed_kind)

    def check_feasible(self) -> None:
        if cause := self._listing().space().why_infeasible(MAX_PLANNED_BLOCKS):
            raise InputError(f"the main classes of this kind can be counted only by listing them, and {cause}")

    def summands_plan(self) -> tuple[str, int]:
        return self._listing().plan().name, self._listing().plan().units

    def label_of(self, summand: int) -> tuple[str, int]:
        return "listed classes", 1

    def count_summand(self, summand: int, rng: Random | None) -> Generator[None, None, int]:
        classes = 0
        for rows in self._listing().base_rows(summand, ()):
            classes += 0 if rows is None else len(rows)
            yield
        return classes

    def with_classes(self, result: ClassesResult, counts: dict[int, int]) -> ClassesResult:
        return replace(result, main_classes=sum(counts.values()) if result.complete else None)

    def rough_seconds(self) -> float:
        return super().rough_seconds() + self._listing().rough_seconds()

    def cost_notice(self, fraction: float) -> str | None:
        return self._listing().cost_notice(fraction)

    def warm_up(self) -> None:
        super().warm_up()
        self._listing().warm_up()
