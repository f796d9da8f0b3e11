"""The job that counts main classes by Burnside's lemma, without listing them (see docs/folding.md)."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from random import Random

from magicseeds.core.folding.burnside import Summand, burnside_sums
from magicseeds.core.folding.counter import count_fixed
from magicseeds.core.folding.moves import move_name, random_conjugate

from ...engine.memo import per_job
from .classes import ClassCount
from .folding import thread_workspace, warm_up_folding
from .results import BurnsideSum, BurnsideSummand, ClassesResult


@dataclass(frozen=True)
class BurnsideCount(ClassCount):
    tag = "count-classes"

    @per_job
    def _summands(self) -> list[Summand]:
        """Returns the distinct summands of all the sums, except the first, which is the number of seeds."""
        sums = burnside_sums(self.order, self.seed_kind)
        return list(dict.fromkeys(summand for row in sums for summand in row.summands))[1:]

    def summands_plan(self) -> tuple[str, int]:
        return "burnside-1", len(self._summands())

    def label_of(self, summand: int) -> tuple[str, int]:
        kind, move, moves = self._summands()[summand]
        return f"{move_name(move)} on {kind}" if kind else move_name(move), moves

    def count_summand(self, summand: int, rng: Random | None) -> Generator[None, None, int]:
        found = self._summands()[summand]
        if rng:
            found = found._replace(move=random_conjugate(found.move, rng))
        return count_fixed(self.order, found.generators(), thread_workspace(self.order))

    def with_classes(self, result: ClassesResult, counts: dict[int, int]) -> ClassesResult:
        planned, sums = burnside_sums(self.order, self.seed_kind), []
        fixed: dict[Summand, int | None] = {self._summands()[index]: count for index, count in counts.items()}
        fixed[planned[0].summands[0]] = result.partial_sum if result.complete or self.seeds else None
        for sign, moves, summands in planned:
            counted = [BurnsideSummand(move_name(each.move), each.moves, fixed.get(each)) for each in summands]
            sums.append(BurnsideSum(summands[0].kind, sign, moves, counted))
        if not result.complete:
            return replace(result, sums=sums)
        failures = [
            f"Burnside's sum {row.total:,} is not divisible by {row.moves:,}" for row in sums if row.total % row.moves
        ]
        classes = sum(row.sign * (row.total // row.moves) for row in sums)
        return replace(result, main_classes=classes, sums=sums, failures=result.failures + failures)

    def rough_seconds(self) -> float:
        return super().rough_seconds() + (0.3 if self.order < 9 else 3 ** min(self.order - 8, 4))

    def warm_up(self) -> None:
        super().warm_up()
        warm_up_folding()
