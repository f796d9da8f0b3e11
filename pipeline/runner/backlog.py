"""The units that are still to run, and how many of them make a task."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, takewhile

from ..arguments.options import Settings
from ..jobs.base import DatasetJob
from ..jobs.plan import FixedPlan
from ..store.survey import Survey
from .task import task_seconds

TRIES = 4  # each already stands for three lost workers, or one error
MOST_IN_A_TASK = 2000


class Backlog:
    def __init__(self, survey: Survey, settings: Settings, singly: bool = False) -> None:
        plan, job = survey.manifest.plan, survey.manifest.job
        share: Sequence[int] = []
        blocks: Iterable[int] = []
        if isinstance(plan, FixedPlan):
            selected = settings.selection.blocks if settings.selection else range(plan.blocks)
            blocks = share = selected[settings.part :: settings.parts]
        elif isinstance(job, DatasetJob):
            blocks = takewhile(job.has_unit, count())
        self._fresh: Iterator[int] = (
            unit
            for block in blocks
            if block not in survey.finished
            for unit in plan.units_of(block)
            if unit not in survey.begun.get(block, ())
        )
        self.size = sum(len(plan.units_of(block)) for block in share)  # 0 if only a limit ends the job
        self.done = sum(len(plan.units_of(block)) for block in share if block in survey.finished)
        self.done += sum(len(units) for block, units in survey.begun.items() if block in share)
        self.given_up: dict[int, str] = {}
        self._returned: deque[int] = deque()
        self._suspects: deque[int] = deque()
        self._failures: Counter[int] = Counter()
        self._batch, self._largest_batch = 1, 1 if singly else MOST_IN_A_TASK

    def take(self, cores: int, fresh: bool) -> list[int]:
        """Gives the units of the next task. Tasks shrink towards the end, so that no core is left with a long one."""
        if self._suspects:
            return [self._suspects.popleft()]
        batch = max(1, min(self._batch, (self.size - self.done) // (4 * cores)))
        if self._returned:
            return [self._returned.popleft() for _ in range(min(batch, len(self._returned)))]
        return list(islice(self._fresh, batch if fresh else 0))

    def finished(self, units: int, seconds: float, cores: int) -> None:
        self.done += units
        if units:
            fitting = int(task_seconds(cores) * units / max(seconds, 1e-6))
            self._batch = max(1, min(fitting, 4 * self._batch, self._largest_batch))

    def put_back(self, units: list[int]) -> None:
        self._returned.extend(units)

    def failed(self, units: list[int], cause: str) -> None:
        """Each unit is tried again alone, so that a bad one takes no others with it."""
        for unit in units:
            self._failures[unit] += len(units) == 1
            if self._failures[unit] < TRIES:
                self._suspects.append(unit)
            else:
                self.given_up[unit] = cause
